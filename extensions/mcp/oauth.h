/* oauth.h: one server's tokens: keeps them, and gets new ones when it refuses. Thread-safe. */
#pragma once

#include "base/json.h"

#include <kerf/tool.h>

typedef struct McpOauth McpOauth;

/* Copies its arguments. `config` is the server's `oauth`, and may be NULL. */
McpOauth *mcp_oauth_new(const char *name, const char *url, const cJSON *config);
void mcp_oauth_free(McpOauth *oauth);

/* What has been tried for one request, so that it is not tried for ever. Starts zeroed. */
typedef struct {
    gboolean may_sign_in;
    gboolean refreshed;
    int sign_ins, rounds;
} McpOauthTries;

/* The access token to send, or "". */
char *mcp_oauth_token(McpOauth *oauth, KerfCall *call);

/* For a request with `token` that got a 401 or 403, with this WWW-Authenticate header. TRUE if
 * there is now a better token to send it again with. */
gboolean mcp_oauth_recover(McpOauth *oauth, KerfCall *call, const char *token, int status,
                           const char *header, McpOauthTries *tries, GError **error);

/* As in http.h. */
gboolean mcp_oauth_offer(McpOauth *oauth, KerfCall *call, GError **error);
gboolean mcp_oauth_sign_out(McpOauth *oauth, KerfCall *call, GError **error);
