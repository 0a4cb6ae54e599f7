/* exchange.h: one request and its answer. A route's thread writes, the main loop sends, and a
 * client that does not read holds up only that thread. */
#pragma once

#include "base/json.h"

#include <gio/gio.h>

typedef struct KerfExchange KerfExchange;

/* All borrowed. The body is an object, perhaps an empty one, whose members may be stolen. */
cJSON *kerf_exchange_body(KerfExchange *exchange);
const char *kerf_exchange_wildcard(const KerfExchange *exchange); /* what the path has for it */
const char *kerf_exchange_query(const KerfExchange *exchange, const char *name); /* may be NULL */
const char *kerf_exchange_last_event(const KerfExchange *exchange);              /* may be NULL */
const char *kerf_exchange_origin(const KerfExchange *exchange); /* as the client names the server */

/* Is cancelled when the client hangs up or the server stops. */
GCancellable *kerf_exchange_gone(const KerfExchange *exchange);

/* Sends `news`, which is taken, ahead of the result. Any thread may, until the route returns. It
 * waits while the client is behind, and returns FALSE once that has gone. */
gboolean kerf_exchange_tell(KerfExchange *exchange, cJSON *news);

/* Makes the answer a stream of server-sent events, whose last is named "end" and has the result. */
void kerf_exchange_begin_events(KerfExchange *exchange);
gboolean kerf_exchange_send_event(KerfExchange *exchange, const char *id, const cJSON *event);

/* Makes these bytes the whole answer. Returns the result for the route to return. */
cJSON *kerf_exchange_send_file(KerfExchange *exchange, const char *type, GBytes *bytes);
