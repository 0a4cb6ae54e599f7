#include "base/url.h"

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

char *
kerf_url_origin(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (uri == NULL || g_uri_get_host(uri) == NULL || *g_uri_get_host(uri) == '\0')
        return NULL;
    const char *scheme = g_uri_get_scheme(uri);
    gboolean secure = g_str_equal(scheme, "https");
    if (!secure && !g_str_equal(scheme, "http"))
        return NULL;
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    int port = g_uri_get_port(uri);
    return g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, host,
                      port == (secure ? HTTPS_PORT : HTTP_PORT) ? -1 : port, "", NULL, NULL);
}
