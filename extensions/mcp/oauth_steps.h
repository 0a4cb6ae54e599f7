/* oauth_steps.h: the steps of a sign-in. Each adds what it learns to a grant, the object that
 * docs/mcp.md describes. */
#pragma once

#include "base/json.h"

#include <kerf/tool.h>

typedef struct {
    KerfCall *call;
    const char *name, *url; /* the server's */
    const cJSON *config;    /* as in oauth_config.h */
    cJSON *grant;
} McpSignIn;

/* A text of the grant or the config. "" if it has none. */
#define mcp_granted(sign_in, key) kerf_json_get_string((sign_in)->grant, key, "")
#define mcp_configured(sign_in, key) kerf_json_get_string((sign_in)->config, key, "")

/* oauth_fetch.c */

/* Only HTTPS will do, except between this machine's own servers. A remote server cannot name one of
 * those. */
gboolean mcp_oauth_check_address(const McpSignIn *sign_in, const char *url, GError **error);

/* A JSON object. KERF_ERROR_NOT_FOUND if the server has none there. */
cJSON *mcp_oauth_get(const McpSignIn *sign_in, const char *url, GError **error);

/* KERF_ERROR_DENIED if the server says no. `authorization` may be NULL. */
cJSON *mcp_oauth_post(const McpSignIn *sign_in, const char *url, const char *type, const char *body,
                      const char *authorization, GError **error);

/* Fails with the `error` and `error_description` of `answer`. */
gboolean mcp_oauth_refused(const cJSON *answer, GError **error);

/* Takes an object of texts, and leaves out those that are empty. */
char *mcp_oauth_form(cJSON *fields);

gboolean mcp_oauth_lists(const cJSON *metadata, const char *list, const char *item);

/* oauth_discovery.c */

/* The issuer's metadata, with the server's `scopes_supported` as the text `resource_scopes`. */
cJSON *mcp_oauth_discover(const McpSignIn *sign_in, const cJSON *challenge, GError **error);

/* oauth_client.c */

/* Settles who kerf is to this issuer. */
gboolean mcp_oauth_identify(const McpSignIn *sign_in, const cJSON *metadata, GError **error);

/* Takes the `fields` of a request for tokens. */
gboolean mcp_oauth_redeem(const McpSignIn *sign_in, cJSON *fields, GError **error);

/* oauth_flow.c */

/* Whether it signs in as a program, with no user and no browser. */
gboolean mcp_oauth_is_automatic(const cJSON *config);

/* Fills an empty grant. `old` may be NULL. `widens` is for one that works but lacks a scope. */
gboolean mcp_oauth_sign_in(const McpSignIn *sign_in, const cJSON *challenge, const cJSON *old,
                           gboolean widens, GError **error);
