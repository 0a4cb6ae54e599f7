/* input.h: answers what a server asks of its client: pings, roots, and forms for the user. */
#pragma once

#include "setup.h"
#include <kerf/tool.h>

cJSON *mcp_input_capabilities(void);

gboolean mcp_input_needs_user(const cJSON *request);

/* The result for a {method, params}, or NULL if the method is not known. A form is declined where
 * `call` cannot ask the user. */
cJSON *mcp_input_answer(KerfCall *call, const McpSetup *server, const cJSON *request);
