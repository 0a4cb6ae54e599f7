/* server.h: one server over a session: it connects in the background, keeps its catalog fresh, and
 * connects again when it is needed after a failure. Thread-safe. */
#pragma once

#include "catalog.h"

typedef enum { MCP_DISABLED, MCP_CONNECTING, MCP_CONNECTED, MCP_SIGNED_OUT, MCP_FAILED } McpState;

typedef struct McpServer McpServer;

/* Is called on any thread after a server's state has changed. */
typedef void (*McpChangedFunc)(KerfCall *call);

/* What `place` points to must outlast it. */
McpServer *mcp_server_new(McpPlace place, McpChangedFunc changed);
void mcp_server_free(McpServer *server);

const McpSetup *mcp_server_setup(const McpServer *server);
McpState mcp_server_state(McpServer *server);

/* {transport, version?, tools, prompts, resources, instructions?, error?, log?}, without secrets.
 */
cJSON *mcp_server_report(McpServer *server);

/* A copy of one of its "tools" or "prompts", by kerf's name for it; or NULL. */
cJSON *mcp_server_find(McpServer *server, const char *list, const char *name);

/* These return at once. The first ends any earlier connection. */
void mcp_server_connect(McpServer *server, KerfCall *call, gboolean may_sign_in);
void mcp_server_refresh_if_expired(McpServer *server, KerfCall *call);

/* Waits until it is not connecting, or fetching its catalog. */
void mcp_server_await(McpServer *server, KerfCall *call, gint64 deadline);

/* Returns its link, if it has one, so that the end of that can be awaited. */
McpLink *mcp_server_disconnect(McpServer *server, KerfCall *call);

gboolean mcp_server_offer_sign_in(McpServer *server, KerfCall *call, GError **error);
gboolean mcp_server_sign_out(McpServer *server, KerfCall *call, GError **error);

/* mcp_request, or with a `key` mcp_request_list, on behalf of a tool or command. It connects first
 * if need be. The error names the server, and holds no secret. */
cJSON *mcp_server_request(McpServer *server, KerfCall *call, McpRequest request, const char *key,
                          GError **error);

gboolean mcp_user_is_present(KerfCall *call);
