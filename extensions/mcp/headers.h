/* headers.h: the HTTP headers that mirror a request's body. Does no I/O. */
#pragma once

#include "base/json.h"

/* Adds "name: value", with the value in base64 unless it is plain. */
void mcp_headers_add(GStrvBuilder *headers, const char *name, const char *value);

/* Whether each x-mcp-header in a tool's schema is as the protocol demands. */
gboolean mcp_headers_check(const cJSON *schema, GError **error);

/* Adds those for the marked `arguments`. `schema` has passed the check. */
void mcp_headers_mirror(GStrvBuilder *headers, const cJSON *schema, const cJSON *arguments);
