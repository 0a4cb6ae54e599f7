/* config.h: finds the servers that the user's and the workspace's mcp.json files name. */
#pragma once

#include "setup.h"

#include <kerf/tool.h>

/* An array of McpSetup, which frees none of them. A file that cannot be used causes a warning. */
GPtrArray *mcp_config_read(KerfCall *call);
