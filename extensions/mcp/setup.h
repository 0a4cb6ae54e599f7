/* setup.h: how to reach one server, from its entry in an mcp.json. Does no I/O. */
#pragma once

#include "base/json.h"

typedef enum { MCP_STDIO, MCP_HTTP, MCP_SSE } McpTransportKind;

/* Does not change once read. */
typedef struct {
    char *name;
    McpTransportKind transport;
    gboolean disabled;
    gboolean apart; /* from the workspace, which is on another machine */
    char *fault;    /* why it cannot be used, or NULL */
    cJSON *members; /* argv, env?, cwd?; or url, headers?, oauth?; and protocolVersion? */
    gint64 connect_ms, call_ms;
    GPtrArray *secrets;
} McpSetup;

/* Never NULL. `variables` is an environment, for ${NAME}, or NULL to leave that as it is. */
McpSetup *mcp_setup_new(const char *name, const cJSON *entry, char **variables);
void mcp_setup_free(McpSetup *setup);

/* A copy of `text` without the server's secrets. */
char *mcp_setup_hide(const McpSetup *setup, const char *text);
