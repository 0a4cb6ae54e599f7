/* hub.h: a session's servers. They are fixed when it starts. */
#pragma once

#include "server.h"

/* Reads the files, and starts to connect. */
void mcp_hub_start(KerfCall *call);
void mcp_hub_stop(KerfCall *call);

/* Borrowed, and ends with NULL. */
McpServer *const *mcp_hub_servers(KerfCall *call);

/* The server that a tool or command of this name would belong to, or NULL. */
McpServer *mcp_hub_owner(KerfCall *call, const char *name);
