/* uses.h: what the model and the user do with a server. Each takes a definition from its catalog.
 */
#pragma once

#include "server.h"

/* Returns the text for the model. */
char *mcp_use_tool(McpServer *server, KerfCall *call, const cJSON *tool, GError **error);

/* Answers the command with the prompt. */
gboolean mcp_use_prompt(McpServer *server, KerfCall *call, const cJSON *prompt, GError **error);

/* The values that `line` gives to the prompt's `arguments`: as NAME=VALUE, or else in order. The
 * last takes whatever is left of the line. */
cJSON *mcp_prompt_arguments(const cJSON *arguments, const char *line, GError **error);
