/* oauth_flow.c: a sign-in from start to end, by the browser or with the client's own secret. */
#include "base/error.h"
#include "base/pkce.h"
#include "oauth_challenge.h"
#include "oauth_steps.h"

/* Below the ports that the system hands out by itself. */
enum { FIRST_PORT = 20000, LAST_PORT = 32000, PORT_TRIES = 3 };

gboolean
mcp_oauth_is_automatic(const cJSON *config)
{
    return g_ascii_strcasecmp(kerf_json_get_string(config, "grantType", ""),
                              "client_credentials") == 0;
}

/* The user's choice, else the server's. What was asked for before is kept, or it would be lost. */
static char *
choose_scope(const McpSignIn *sign_in, const cJSON *metadata, const cJSON *challenge,
             const cJSON *old, gboolean widens)
{
    const char *wanted = mcp_configured(sign_in, "scopes");
    if (*wanted == '\0' || widens)
        wanted = kerf_json_get_string(challenge, "scope", "");
    if (*wanted == '\0')
        wanted = kerf_json_get_string(metadata, "resource_scopes", "");
    g_autofree char *scope = mcp_scopes_join(kerf_json_get_string(old, "scope", ""), wanted);
    /* Alone, it would replace the issuer's default. */
    gboolean lasting = *scope != '\0' && !mcp_oauth_is_automatic(sign_in->config) &&
                       mcp_oauth_lists(metadata, "scopes_supported", "offline_access");
    return mcp_scopes_join(scope, lasting ? "offline_access" : "");
}

/* RFC 9207: or else one issuer could pass off another's answer as its own, and be sent the code. */
static gboolean
check_answer(const McpSignIn *sign_in, const cJSON *metadata, const cJSON *answer, GError **error)
{
    const char *issuer = mcp_granted(sign_in, "issuer");
    gboolean promised =
        kerf_json_get_bool(metadata, "authorization_response_iss_parameter_supported", FALSE);
    if (!g_str_equal(kerf_json_get_string(answer, "iss", promised ? "" : issuer), issuer))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "The browser's answer does not say that it is from %s.", issuer);
    return kerf_json_get(answer, "code") != NULL || mcp_oauth_refused(answer, error);
}

static gboolean
visit(const McpSignIn *sign_in, const cJSON *metadata, gint64 port, GError **error)
{
    const char *page = kerf_json_get_string(metadata, "authorization_endpoint", "");
    g_autofree char *verifier = kerf_random_token(), *state = kerf_random_token();
    g_autofree char *challenge = kerf_pkce_challenge(verifier);
    g_autofree char *query = mcp_oauth_form(
        kerf_json_object("response_type", kerf_json_string("code"), "client_id",
                         kerf_json_string(mcp_granted(sign_in, "client_id")), "redirect_uri",
                         kerf_json_string(mcp_granted(sign_in, "redirect_uri")), "scope",
                         kerf_json_string(mcp_granted(sign_in, "scope")), "resource",
                         kerf_json_string(mcp_granted(sign_in, "resource")), "state",
                         kerf_json_string(state), "code_challenge", kerf_json_string(challenge),
                         "code_challenge_method", kerf_json_string("S256"), NULL));
    g_autoptr(cJSON) answer = kerf_call_request(
        sign_in->call, "user.sign_in",
        kerf_json_object("name", kerf_json_string(sign_in->name), "url",
                         kerf_json_printf("%s%s%s", page, strchr(page, '?') ? "&" : "?", query),
                         "port", kerf_json_int(port), "state", kerf_json_string(state), NULL),
        error);
    return answer != NULL && check_answer(sign_in, metadata, answer, error) &&
           mcp_oauth_redeem(
               sign_in,
               kerf_json_object("grant_type", kerf_json_string("authorization_code"), "code",
                                kerf_json_steal(answer, "code"), "code_verifier",
                                kerf_json_string(verifier), "redirect_uri",
                                kerf_json_string(mcp_granted(sign_in, "redirect_uri")), NULL),
               error);
}

/* kerf registers anew each time: an issuer that has forgotten it, or that holds it to the port and
 * scopes of before, would say so only in the browser. */
static gboolean
use_browser(const McpSignIn *sign_in, const cJSON *metadata, GError **error)
{
    if (!mcp_oauth_lists(metadata, "code_challenge_methods_supported", "S256"))
        return kerf_fail(error, KERF_ERROR_INVALID, "%s does not offer PKCE with S256.",
                         mcp_granted(sign_in, "issuer"));
    if (!mcp_oauth_check_address(
            sign_in, kerf_json_get_string(metadata, "authorization_endpoint", ""), error))
        return FALSE;
    gint64 fixed = g_ascii_strtoll(mcp_configured(sign_in, "callbackPort"), NULL, 10);
    GError *fault = NULL;
    for (int tries = 0; tries < PORT_TRIES && (tries == 0 || fault->code == KERF_ERROR_CONFLICT);
         tries++) {
        g_clear_error(&fault);
        gint64 port = fixed != 0 ? fixed : g_random_int_range(FIRST_PORT, LAST_PORT);
        kerf_json_set(sign_in->grant, "redirect_uri",
                      kerf_json_printf("http://localhost:%" G_GINT64_FORMAT "/callback", port));
        if (mcp_oauth_identify(sign_in, metadata, &fault) && visit(sign_in, metadata, port, &fault))
            return TRUE;
    }
    g_propagate_error(error, fault);
    return FALSE;
}

static gboolean
use_secret(const McpSignIn *sign_in, const cJSON *metadata, GError **error)
{
    return mcp_oauth_identify(sign_in, metadata, error) &&
           mcp_oauth_redeem(sign_in,
                            kerf_json_object("grant_type", kerf_json_string("client_credentials"),
                                             "scope",
                                             kerf_json_string(mcp_granted(sign_in, "scope")), NULL),
                            error);
}

gboolean
mcp_oauth_sign_in(const McpSignIn *sign_in, const cJSON *challenge, const cJSON *old,
                  gboolean widens, GError **error)
{
    if (*mcp_configured(sign_in, "fault") != '\0')
        return kerf_fail(error, KERF_ERROR_INVALID, "In \"oauth\", %s.",
                         mcp_configured(sign_in, "fault"));
    g_autoptr(cJSON) metadata = mcp_oauth_discover(sign_in, challenge, error);
    if (metadata == NULL)
        return FALSE;
    const char *issuer = mcp_granted(sign_in, "issuer");
    const char *before = kerf_json_get_string(old, "issuer", issuer);
    gboolean moved = !g_str_equal(before, issuer);
    if (moved && *mcp_configured(sign_in, "clientId") != '\0')
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "Its \"clientId\" is for %s, but it now names %s. If that is right, run "
                         "/mcp logout %s first.",
                         before, issuer, sign_in->name);
    g_autofree char *scope = choose_scope(sign_in, metadata, challenge, moved ? NULL : old, widens);
    kerf_json_set(sign_in->grant, "scope", kerf_json_string(scope));
    return mcp_oauth_is_automatic(sign_in->config) ? use_secret(sign_in, metadata, error)
                                                   : use_browser(sign_in, metadata, error);
}
