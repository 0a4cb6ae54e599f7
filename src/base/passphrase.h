/* passphrase.h: the passphrase of the key file, kept for the process. Thread-safe. */
#pragma once

#include <glib.h>

/* Moves KERF_PASSPHRASE here, so that no child inherits it. For the start of main. */
void kerf_passphrase_take_from_environment(void);

void kerf_passphrase_keep(const char *passphrase);

/* A copy, or NULL. */
char *kerf_passphrase_get(void);
