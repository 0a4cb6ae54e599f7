/* protocol.h: what is said over a link, in either era. */
#pragma once

#include "link.h"

/* Agrees on a version, and returns the server's {capabilities, instructions?}. With a `version` of
 * the older era, the server is not probed for the modern one. */
cJSON *mcp_greet(McpLink *link, KerfCall *call, const char *version, gboolean may_sign_in,
                 GError **error);

/* The result, after any rounds of input. */
cJSON *mcp_request(McpLink *link, KerfCall *call, McpRequest request, GError **error);

/* {items, ttlMs?}: the members of the array `key` on all pages. The patience is for them all. */
cJSON *mcp_request_list(McpLink *link, KerfCall *call, McpRequest request, const char *key,
                        GError **error);
