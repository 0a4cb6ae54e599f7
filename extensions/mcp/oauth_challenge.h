/* oauth_challenge.h: reads what a server asks for when it refuses a request. Does no I/O. */
#pragma once

#include "base/json.h"

/* The parameters of the first Bearer challenge in a WWW-Authenticate header, with names in lower
 * case. Never NULL. */
cJSON *mcp_challenge_parse(const char *header);

/* Scopes are words with spaces between them. */
char *mcp_scopes_join(const char *some, const char *more);
gboolean mcp_scopes_cover(const char *held, const char *needed);
