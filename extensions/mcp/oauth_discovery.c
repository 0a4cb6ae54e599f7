/* oauth_discovery.c: finds who signs users in for a server (RFC 9728), and how (RFC 8414). */
#include "base/error.h"
#include "base/url.h"
#include "oauth_steps.h"

#define OF_RESOURCE "/.well-known/oauth-protected-resource"
#define OF_OAUTH "/.well-known/oauth-authorization-server"
#define OF_OPENID "/.well-known/openid-configuration"

/* Without a last slash. */
static char *
path_of(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    const char *path = uri != NULL ? g_uri_get_path(uri) : "";
    return g_strndup(path, strlen(path) - g_str_has_suffix(path, "/"));
}

/* With one last slash, and no query. NULL if it is no web address. */
static char *
folder_of(const char *url)
{
    g_autofree char *origin = kerf_url_origin(url), *path = path_of(url);
    return origin != NULL ? g_strconcat(origin, path, "/", NULL) : NULL;
}

static gboolean
is_same(const char *one, const char *other)
{
    g_autofree char *first = folder_of(one), *second = folder_of(other);
    return first != NULL && g_strcmp0(first, second) == 0;
}

/* The document at the first of `places` at the origin of `url` that has one. A place is two parts
 * of a path, and a NULL ends them. */
static cJSON *
get_first(const McpSignIn *sign_in, const char *url, const char *const places[][2], GError **error)
{
    if (!mcp_oauth_check_address(sign_in, url, error))
        return NULL;
    g_autofree char *origin = kerf_url_origin(url);
    GError *fault = NULL;
    for (gsize i = 0; places[i][0] != NULL && (i == 0 || fault->code == KERF_ERROR_NOT_FOUND);
         i++) {
        g_clear_error(&fault);
        g_autofree char *place = g_strconcat(origin, places[i][0], places[i][1], NULL);
        cJSON *document = mcp_oauth_get(sign_in, place, &fault);
        if (document != NULL)
            return document;
    }
    g_propagate_error(error, fault);
    return NULL;
}

static cJSON *
get_resource(const McpSignIn *sign_in, const cJSON *challenge, GError **error)
{
    const char *named = kerf_json_get_string(challenge, "resource_metadata", NULL);
    g_autofree char *path = path_of(sign_in->url);
    const char *const places[][2] = { { OF_RESOURCE, path },
                                      { *path ? OF_RESOURCE : NULL },
                                      { 0 } };
    return named != NULL ? mcp_oauth_get(sign_in, named, error)
                         : get_first(sign_in, sign_in->url, places, error);
}

static cJSON *
get_issuer(const McpSignIn *sign_in, const char *issuer, GError **error)
{
    g_autofree char *path = path_of(issuer);
    const char *const places[][2] = {
        { OF_OAUTH, path }, { OF_OPENID, path }, { *path ? path : NULL, OF_OPENID }, { 0 }
    };
    g_autoptr(cJSON) metadata = get_first(sign_in, issuer, places, error);
    const char *claimed = kerf_json_get_string(metadata, "issuer", "");
    if (metadata == NULL || is_same(claimed, issuer))
        return g_steal_pointer(&metadata);
    kerf_fail(error, KERF_ERROR_INVALID, "The metadata of %s is that of another issuer, \"%s\".",
              issuer, claimed);
    return NULL;
}

/* By the protocol of 2025-03-26, the server is its own issuer and needs no metadata. */
static cJSON *
discover_own(const McpSignIn *sign_in, GError **error)
{
    g_autofree char *origin = kerf_url_origin(sign_in->url), *path = path_of(sign_in->url);
    kerf_json_set(sign_in->grant, "resource", kerf_json_printf("%s%s", origin, path));
    g_autoptr(GError) fault = NULL;
    cJSON *metadata = get_issuer(sign_in, origin, &fault);
    if (g_error_matches(fault, KERF_ERROR, KERF_ERROR_NOT_FOUND))
        return kerf_json_object("issuer", kerf_json_string(origin), "authorization_endpoint",
                                kerf_json_printf("%s/authorize", origin), "token_endpoint",
                                kerf_json_printf("%s/token", origin), "registration_endpoint",
                                kerf_json_printf("%s/register", origin),
                                "code_challenge_methods_supported",
                                kerf_json_strv((const char *const[]){ "S256", NULL }), NULL);
    if (metadata == NULL)
        g_propagate_error(error, g_steal_pointer(&fault));
    return metadata;
}

static cJSON *
discover_named(const McpSignIn *sign_in, const cJSON *document, GError **error)
{
    const char *resource = kerf_json_get_string(document, "resource", "");
    g_autofree char *covered = folder_of(resource), *own = folder_of(sign_in->url);
    if (covered == NULL || !g_str_has_prefix(own, covered)) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "The server asks for a token to \"%s\", not to itself.", resource);
        return NULL;
    }
    kerf_json_set(sign_in->grant, "resource", kerf_json_string(resource));
    g_auto(GStrv) issuers = kerf_json_get_strv(document, "authorization_servers");
    const char *issuer = issuers[0] != NULL ? issuers[0] : "";
    for (char **other = issuers; *other != NULL; other++) {
        if (is_same(*other, mcp_configured(sign_in, "issuer")))
            issuer = *other;
    }
    return get_issuer(sign_in, issuer, error);
}

cJSON *
mcp_oauth_discover(const McpSignIn *sign_in, const cJSON *challenge, GError **error)
{
    if (!mcp_oauth_check_address(sign_in, sign_in->url, error))
        return NULL;
    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) document = get_resource(sign_in, challenge, &fault);
    if (document == NULL && fault->code != KERF_ERROR_NOT_FOUND) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    g_autoptr(cJSON) metadata =
        document != NULL ? discover_named(sign_in, document, error) : discover_own(sign_in, error);
    if (metadata == NULL)
        return NULL;
    const char *issuer = kerf_json_get_string(metadata, "issuer", "");
    const char *expected = mcp_configured(sign_in, "issuer");
    if (*expected != '\0' && !is_same(issuer, expected)) {
        kerf_fail(error, KERF_ERROR_INVALID, "Its issuer is %s, but \"oauth\" says %s.", issuer,
                  expected);
        return NULL;
    }
    g_auto(GStrv) scopes = kerf_json_get_strv(document, "scopes_supported");
    g_autofree char *joined = g_strjoinv(" ", scopes);
    kerf_json_set(metadata, "resource_scopes", kerf_json_string(joined));
    kerf_json_set(sign_in->grant, "issuer", kerf_json_string(issuer));
    kerf_json_set(sign_in->grant, "token_endpoint",
                  kerf_json_copy(kerf_json_get(metadata, "token_endpoint")));
    return mcp_oauth_check_address(sign_in, mcp_granted(sign_in, "token_endpoint"), error)
               ? g_steal_pointer(&metadata)
               : NULL;
}
