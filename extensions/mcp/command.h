/* command.h: /mcp, which shows the servers, reconnects them, and signs in and out. */
#pragma once

#include <kerf/tool.h>

char *mcp_command_run(KerfCall *call, GError **error);
GStrv mcp_command_complete(KerfCall *call, const char *before);
