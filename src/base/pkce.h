/* pkce.h: the proof that whoever redeems a sign-in's code is who began it (RFC 7636). */
#pragma once

#include <glib.h>

/* 43 characters that nobody can guess, fit for a URL and for a verifier. */
char *kerf_random_token(void);

/* By the method S256. */
char *kerf_pkce_challenge(const char *verifier);
