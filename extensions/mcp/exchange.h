/* exchange.h: a thread's wait for one reply, and what comes for it meanwhile. */
#pragma once

#include "transport.h"

/* On the stack of the thread that waits, and in its link's list while it does. */
typedef struct {
    McpLink *link;
    int id;
    gboolean attended;
    int news;      /* a flag */
    GQueue unread; /* progress, and questions; under the link's lock, as the rest is */
    cJSON *reply;
    GError *error;
} McpExchange;

/* On a closed link it has failed already. */
void mcp_exchange_begin(McpExchange *exchange, McpLink *link, gboolean attended);

/* Waits for the reply, and ends the exchange. */
cJSON *mcp_exchange_finish(McpExchange *exchange, KerfCall *call, gint64 patience_ms,
                           GError **error);

/* Ends every wait on the link. */
void mcp_exchanges_fail(McpLink *link, const GError *reason);
