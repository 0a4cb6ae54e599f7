/* oauth_client.c: kerf as an issuer's client: how it gets a name there, and then tokens. */
#include "base/error.h"
#include "oauth_steps.h"

#define METHODS "token_endpoint_auth_methods_supported"
#define BASIC "client_secret_basic"
#define POST "client_secret_post"

/* An issuer that lists no methods takes BASIC. */
static const char *
method_with_secret(const cJSON *metadata)
{
    if (mcp_oauth_lists(metadata, METHODS, BASIC))
        return BASIC;
    if (mcp_oauth_lists(metadata, METHODS, POST))
        return POST;
    return mcp_oauth_lists(metadata, METHODS, "none") ? "none" : BASIC;
}

static gboolean
enrol(const McpSignIn *sign_in, const cJSON *metadata, GError **error)
{
    const char *endpoint = kerf_json_get_string(metadata, "registration_endpoint", NULL);
    if (endpoint == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "%s does not let kerf register itself. Register it there, and put the "
                         "\"clientId\" and \"callbackPort\" in the server's \"oauth\".",
                         mcp_granted(sign_in, "issuer"));
    gboolean open =
        kerf_json_get(metadata, METHODS) == NULL || mcp_oauth_lists(metadata, METHODS, "none");
    g_autoptr(cJSON) request = kerf_json_object(
        "client_name", kerf_json_string("kerf"), "application_type", kerf_json_string("native"),
        "redirect_uris",
        kerf_json_strv((const char *const[]){ mcp_granted(sign_in, "redirect_uri"), NULL }),
        "grant_types",
        kerf_json_strv((const char *const[]){ "authorization_code", "refresh_token", NULL }),
        "response_types", kerf_json_strv((const char *const[]){ "code", NULL }),
        "token_endpoint_auth_method",
        kerf_json_string(open ? "none" : method_with_secret(metadata)), NULL);
    if (*mcp_granted(sign_in, "scope") != '\0')
        kerf_json_set(request, "scope", kerf_json_string(mcp_granted(sign_in, "scope")));
    g_autofree char *body = kerf_json_print(request);
    g_autoptr(cJSON) client =
        mcp_oauth_post(sign_in, endpoint, "application/json", body, NULL, error);
    if (client != NULL && *kerf_json_get_string(client, "client_id", "") == '\0')
        return kerf_fail(error, KERF_ERROR_FAILED, "The issuer gave kerf no client_id.");
    if (client == NULL) {
        g_prefix_error(error, "kerf could not register itself. ");
        return FALSE;
    }
    kerf_json_set(sign_in->grant, "client_id", kerf_json_steal(client, "client_id"));
    kerf_json_set(sign_in->grant, "client_secret", kerf_json_steal(client, "client_secret"));
    if (kerf_json_get_string(client, "token_endpoint_auth_method", NULL) != NULL)
        kerf_json_set(sign_in->grant, "method",
                      kerf_json_steal(client, "token_endpoint_auth_method"));
    return TRUE;
}

gboolean
mcp_oauth_identify(const McpSignIn *sign_in, const cJSON *metadata, GError **error)
{
    const char *id = mcp_configured(sign_in, "clientId");
    if (*id == '\0' && kerf_json_get_bool(metadata, "client_id_metadata_document_supported", FALSE))
        id = mcp_configured(sign_in, "clientMetadataUrl");
    kerf_json_set(sign_in->grant, "client_id", kerf_json_string(id));
    kerf_json_set(sign_in->grant, "method", kerf_json_string(method_with_secret(metadata)));
    return *id != '\0' || enrol(sign_in, metadata, error);
}

/* Adds the client to `fields`, or returns the Authorization header that names it. */
static char *
authenticate(const McpSignIn *sign_in, cJSON *fields)
{
    const char *id = mcp_granted(sign_in, "client_id"), *method = mcp_granted(sign_in, "method");
    const char *secret = g_str_equal(id, mcp_configured(sign_in, "clientId"))
                             ? mcp_configured(sign_in, "clientSecret")
                             : mcp_granted(sign_in, "client_secret");
    if (*secret == '\0' || !g_str_equal(method, BASIC)) {
        kerf_json_set(fields, "client_id", kerf_json_string(id));
        kerf_json_set(fields, "client_secret",
                      kerf_json_string(g_str_equal(method, POST) ? secret : NULL));
        return NULL;
    }
    g_autofree char *user = g_uri_escape_string(id, NULL, FALSE);
    g_autofree char *password = g_uri_escape_string(secret, NULL, FALSE);
    g_autofree char *pair = g_strconcat(user, ":", password, NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    return g_strconcat("Basic ", encoded, NULL);
}

static gboolean
is_bearer_token(const cJSON *answer)
{
    const char *token = kerf_json_get_string(answer, "access_token", ""), *end = token;
    while (g_ascii_isgraph(*end))
        end++;
    return end > token && *end == '\0' &&
           g_ascii_strcasecmp(kerf_json_get_string(answer, "token_type", "bearer"), "bearer") == 0;
}

gboolean
mcp_oauth_redeem(const McpSignIn *sign_in, cJSON *fields, GError **error)
{
    kerf_json_set(fields, "resource", kerf_json_string(mcp_granted(sign_in, "resource")));
    g_autofree char *authorization = authenticate(sign_in, fields), *form = mcp_oauth_form(fields);
    g_autoptr(cJSON) answer =
        mcp_oauth_post(sign_in, mcp_granted(sign_in, "token_endpoint"),
                       "application/x-www-form-urlencoded", form, authorization, error);
    if (answer == NULL)
        return FALSE;
    if (!is_bearer_token(answer))
        return kerf_fail(error, KERF_ERROR_FAILED, "The issuer gave no bearer token.");
    cJSON *grant = sign_in->grant;
    gint64 life = MIN(kerf_json_get_int(answer, "expires_in", 0), G_MAXINT32);
    kerf_json_set(grant, "expires",
                  life > 0 ? kerf_json_int(g_get_real_time() / G_USEC_PER_SEC + life) : NULL);
    kerf_json_set(grant, "access_token", kerf_json_steal(answer, "access_token"));
    if (*kerf_json_get_string(answer, "refresh_token", "") != '\0')
        kerf_json_set(grant, "refresh_token", kerf_json_steal(answer, "refresh_token"));
    if (kerf_json_get_string(answer, "scope", NULL) != NULL)
        kerf_json_set(grant, "granted", kerf_json_steal(answer, "scope"));
    return TRUE;
}
