/* servers.h: each `kerf serve` of this user's leaves its address and token in the state folder, and
 * holds a lock on that file while it runs. */
#pragma once

#include "base/json.h"

/* Returns the descriptor that holds the lock, or -1. */
int kerf_servers_announce(const char *folder, const char *url, const char *token, GError **error);

/* {url, token, folder, pid} of one that runs for this canonical folder, or NULL. */
cJSON *kerf_servers_find(const char *folder);

/* Of the one that runs at this address, or NULL. */
char *kerf_servers_token(const char *url);

/* Whether it is long enough, and fit for a header and an address. */
gboolean kerf_servers_check_token(const char *token, GError **error);
