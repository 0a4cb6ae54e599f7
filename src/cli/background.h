/* background.h: the server that /detach hands a session to, and starts if there is none. */
#pragma once

#include "invocation.h"

/* The word after `kerf serve` that makes it such a server. */
#define KERF_BACKGROUND_WORD "-"

/* KerfErrandFuncs for the screen, as in terminal/options.h. */
cJSON *kerf_background_try(const cJSON *request, GError **error);
cJSON *kerf_background_hand_over(const cJSON *request, GError **error);

/* In that server: takes its flags, trust and passphrase from standard input. */
gboolean kerf_background_inherit(KerfInvocation *invocation, GError **error);

/* And once it listens: lets go of the kerf that started it. */
void kerf_background_part(void);
