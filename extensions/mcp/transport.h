/* transport.h: what a link and its transport know of each other. */
#pragma once

#include "base/sse.h"
#include "link.h"

enum { MCP_METHOD_NOT_FOUND = -32601 };

typedef struct {
    McpLink *link;
    int id; /* of the exchange that waits for it; 0 if none does */
    gboolean is_request, may_sign_in;
    char *body;
    GStrv headers; /* those that mirror the body */
} McpOutgoing;

struct McpTransport {
    const char *name;
    gboolean blocks; /* `send` does, so it gets a worker */

    /* Runs on a worker, and settles `opening` once it hears the server. A failure closes the link.
     */
    gboolean (*read)(KerfCall *call, const McpOutgoing *opening, GError **error);

    gboolean (*send)(KerfCall *call, const McpOutgoing *message, GError **error);

    /* Ends the session. A transport that has this gets each reply with its request, and reads only
     * to listen; `opening` is then a subscription in the modern era. */
    void (*part)(KerfCall *call, McpLink *link);
};

struct McpLink {
    const McpOwner *owner;
    const McpTransport *transport;
    int ended; /* a flag */

    GMutex lock; /* for the rest */
    GPtrArray *exchanges;
    int last_id;
    guint reader;        /* a worker */
    const char *version; /* interned */
    char *handle;        /* the process's name, the session's id, or the address to post to */
    GString *log;
    GError *closed;
};

gboolean mcp_link_is_modern(McpLink *link);

/* Only the first is kept. */
void mcp_link_set_handle(McpLink *link, const char *handle);
const char *mcp_link_handle(McpLink *link);

/* Hands over a message that came with the reply to `origin`, or 0. FALSE if it is not JSON-RPC. */
gboolean mcp_link_receive(McpLink *link, KerfCall *call, int origin, const char *text,
                          gsize length);

/* Ends the wait of an exchange, unless that has ended. Takes the `reply` or the `error`. */
void mcp_link_settle(McpLink *link, int id, cJSON *reply, GError *error);

gboolean mcp_link_is_awaited(McpLink *link, int id);
