/* servers.h: each `kerf serve` of this user's leaves its address and token in the state folder, and
 * holds a lock on that file while it runs. */
#pragma once

#include "base/json.h"

/* Returns the descriptor that holds the lock, or -1. */
int kerf_servers_announce(const char *folder, const char *url, const char *token, GError **error);

/* [{url, token, folder, pid}] of those that run for this folder. */
cJSON *kerf_servers_list(const char *folder);

/* Of one of those, with its token in it. */
char *kerf_servers_address(const cJSON *server);

/* Waits for the right to start one, which lasts until the descriptor is closed. -1 on failure. */
int kerf_servers_claim(GError **error);

/* Of the one that runs at this address, or NULL. */
char *kerf_servers_token(const char *url);

/* Whether it is long enough, and fit for a header and an address. */
gboolean kerf_servers_check_token(const char *token, GError **error);
