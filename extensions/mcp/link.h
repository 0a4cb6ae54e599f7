/* link.h: one connection to a server, which matches JSON-RPC replies to requests. Thread-safe. Once
 * closed it stays so. */
#pragma once

#include "failure.h"
#include "http.h"
#include "setup.h"

/* The one version of the era without a handshake, and the last of the era before. */
#define MCP_MODERN "2026-07-28"
#define MCP_OLDER "2025-11-25"

typedef struct McpLink McpLink;
typedef struct McpTransport McpTransport;

extern const McpTransport mcp_stdio, mcp_streamable, mcp_sse;

/* What a link borrows from its owner. The functions are called on any thread, with no lock held. */
typedef struct {
    const McpSetup *setup;
    McpHttp *http; /* NULL for stdio */
    void (*lists_changed)(KerfCall *call, gpointer data);
    void (*closed)(KerfCall *call, McpLink *link, const GError *reason, gpointer data);
    gpointer data;
} McpOwner;

typedef struct {
    const char *method;
    const cJSON *params; /* may be NULL */
    const cJSON *schema; /* of the tool that it calls */
    gint64 patience_ms;  /* from the last sign of progress */
    gboolean attended;   /* its call shows progress, and takes the server's questions */
    gboolean may_sign_in;
} McpRequest;

McpLink *mcp_link_new(const McpOwner *owner, const McpTransport *transport);
McpLink *mcp_link_ref(McpLink *link);
void mcp_link_unref(McpLink *link);

/* Of `request`, only the patience and `may_sign_in` count. */
gboolean mcp_link_open(McpLink *link, KerfCall *call, const McpRequest *request, GError **error);

/* Takes `reason`, which every request fails with from now on. */
void mcp_link_close(McpLink *link, KerfCall *call, GError *reason);

/* NULL while it is open. Borrowed. */
const GError *mcp_link_why_closed(McpLink *link);

/* Waits until the process of a closed link has ended, or its session. */
void mcp_link_await_end(McpLink *link, KerfCall *call, gint64 deadline);

/* For the handshake. NULL says that none is agreed. */
void mcp_link_set_version(McpLink *link, const char *version);

/* Both are borrowed for good. */
const char *mcp_link_version(McpLink *link);
const char *mcp_link_transport_name(const McpLink *link);

/* The last lines that the process wrote to its standard error. */
char *mcp_link_log(McpLink *link);

/* The reply, with its `result` or `error`; for a method in notifications/, an empty object. */
cJSON *mcp_link_exchange(McpLink *link, KerfCall *call, const McpRequest *request, GError **error);

/* From now on, hears what the server says unasked. `filter` is that of subscriptions/listen, in the
 * modern era; it is taken. */
void mcp_link_listen(McpLink *link, KerfCall *call, cJSON *filter);

cJSON *mcp_client_info(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(McpLink, mcp_link_unref)
