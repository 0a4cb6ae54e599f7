#include "serve/guard.h"

#include "base/error.h"
#include "peer/wire.h"

#define BEARER "Bearer "

char *
kerf_guard_own_origin(const KerfGuard *guard, SoupMessageHeaders *headers)
{
    return g_strconcat(guard->certificate != NULL ? "https://" : "http://",
                       soup_message_headers_get_list(headers, "Host"), NULL);
}

/* A page of another site can have its own name lead here. The port is free, for tunnels. */
static gboolean
is_own_host(const KerfGuard *guard, const char *origin)
{
    if (!g_regex_match_simple("^https?://[\\w.:\\[\\]-]+\\z", origin, G_REGEX_RAW, 0))
        return FALSE;
    g_autoptr(GSocketConnectable) named = g_network_address_parse_uri(origin, 0, NULL);
    if (named == NULL)
        return FALSE;
    return kerf_wire_is_loopback(g_network_address_get_hostname(G_NETWORK_ADDRESS(named))) ||
           (guard->certificate != NULL &&
            !(g_tls_certificate_verify(guard->certificate, named, NULL) &
              (G_TLS_CERTIFICATE_BAD_IDENTITY | G_TLS_CERTIFICATE_GENERIC_ERROR)));
}

/* By digests, so that the time taken tells nothing of the token. */
static gboolean
has_token(const KerfGuard *guard, const char *authorization)
{
    if (authorization == NULL || g_ascii_strncasecmp(authorization, BEARER, strlen(BEARER)) != 0)
        return FALSE;
    g_autofree char *given =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, authorization + strlen(BEARER), -1);
    g_autofree char *wanted = g_compute_checksum_for_string(G_CHECKSUM_SHA256, guard->token, -1);
    return g_str_equal(given, wanted);
}

static guint
refuse(guint status, KerfError code, const char *reason, GError **error)
{
    kerf_fail(error, code, "%s", reason);
    return status;
}

guint
kerf_guard_judge(const KerfGuard *guard, SoupMessageHeaders *headers, const KerfRoute *route,
                 GError **error)
{
    g_autofree char *own = kerf_guard_own_origin(guard, headers);
    const char *origin = soup_message_headers_get_list(headers, "Origin");
    if (!is_own_host(guard, own))
        return refuse(
            403, KERF_ERROR_DENIED,
            "The Host header is neither the loopback nor a name in this server's certificate.",
            error);
    if (origin != NULL && g_ascii_strcasecmp(origin, own) != 0 &&
        !g_strv_contains(guard->origins, origin))
        return refuse(
            403, KERF_ERROR_DENIED,
            "Pages of that Origin may not call this server. Its flag --allow-origin admits one.",
            error);
    if ((route == NULL || !route->public) &&
        !has_token(guard, soup_message_headers_get_one(headers, "Authorization")))
        return refuse(401, KERF_ERROR_DENIED, "The token for this kerf serve is missing or wrong.",
                      error);
    if (route == NULL)
        return refuse(404, KERF_ERROR_NOT_FOUND,
                      "There is no such route. /api/openapi.json lists them.", error);
    if (soup_message_headers_get_list(headers, "Transfer-Encoding") != NULL)
        return refuse(411, KERF_ERROR_INVALID, "A body needs a Content-Length.", error);
    int most_mb = route->public ? 0 : MAX(route->most_mb, 1);
    if ((guint64)soup_message_headers_get_content_length(headers) <= (guint64)most_mb << 20)
        return 0;
    kerf_fail(error, KERF_ERROR_TOO_LARGE, "The body of this request may be at most %d MB.",
              most_mb);
    return 413;
}
