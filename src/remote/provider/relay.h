/* relay.h: the provider plane on a `kerf serve`, which the setting `remote_provider` names. Of the
 * settings, only what is named here is ever sent. */
#pragma once

#include "provider/provider.h"

#define KERF_RELAY_KEYS_ARE_THERE                                                                  \
    "Keys and vendors are set up where kerf serve runs, as with kerf login."

/* A request's `hops` counts the servers that have passed it on. */
enum { KERF_RELAY_MOST_HOPS = 4 };

/* The server's address, with any token; NULL if models are called from here. Borrowed. */
const char *kerf_relay_address(const cJSON *settings);

/* Calls /api/provider/ROUTE with `body`, which is taken, and again if the link is lost. */
cJSON *kerf_relay_ask(const cJSON *settings, const char *route, cJSON *body,
                      GCancellable *cancellable, GError **error);

/* Sends the settings' `name`, `effort`, `cache_key` and `hops` with each request. Uses no network.
 */
KerfProvider *kerf_relay_provider_new(const cJSON *settings, GError **error);
