#include "sandbox/network/upstream.h"

#include "base/error.h"
#include "sandbox/network/address.h"

#include <string.h>

/* Another machine's loopback is never what is meant. */
#define ALWAYS_EXEMPT "localhost,127.0.0.0/8,0.0.0.0,::1"

enum { DEFAULT_PORT = 80 };

static const char *const for_tunnels[] = { "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY",
                                           NULL };
static const char *const for_http[] = { "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY",
                                        NULL };
static const char *const for_exemptions[] = { "no_proxy", "NO_PROXY", NULL };

static const char *
first_set(const char *const *names)
{
    while (*names != NULL && (g_getenv(*names) == NULL || *g_getenv(*names) == '\0'))
        names++;
    return *names;
}

static gboolean
covers(const char *entry, const char *host, guint port)
{
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(host);
    if (strcmp(entry, "*") == 0 || (address != NULL && kerf_address_is_within(address, entry)))
        return TRUE;
    guint wanted = port;
    g_autofree char *name = kerf_authority_parse(entry + strspn(entry, "*."), &wanted);
    if (name == NULL || wanted != port || !g_str_has_suffix(host, name))
        return FALSE;
    gsize before = strlen(host) - strlen(name);
    return before == 0 || (address == NULL && host[before - 1] == '.');
}

gboolean
kerf_upstream_is_exempt(const char *list, const char *host, guint port)
{
    g_auto(GStrv) entries = g_strsplit_set(list, ", \t\r\n", -1);
    for (char **entry = entries; *entry != NULL; entry++) {
        if (**entry != '\0' && covers(*entry, host, port))
            return TRUE;
    }
    return FALSE;
}

static char *
authorization(const char *escaped)
{
    g_autofree char *plain = g_uri_unescape_string(escaped, NULL);
    const char *given = plain != NULL ? plain : escaped;
    g_autofree char *pair = g_strconcat(given, strchr(escaped, ':') != NULL ? "" : ":", NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    return g_strdup_printf("Proxy-Authorization: Basic %s\r\n", encoded);
}

/* Not GUri, which refuses the unescaped passwords that people write. The errors quote nothing,
 * since a command gets to read them. */
static KerfUpstream *
parse(const char *variable, GError **error)
{
    g_autofree char *url = g_strstrip(g_strdup(g_getenv(variable)));
    char *rest = strstr(url, "://");
    if (rest != NULL && g_ascii_strncasecmp(url, "http://", strlen("http://")) != 0) {
        kerf_fail(error, KERF_ERROR_FAILED,
                  "%s names a kind of proxy that kerf cannot use; it takes only http://", variable);
        return NULL;
    }
    rest = rest != NULL ? rest + strlen("://") : url;
    char *at = strrchr(rest, '@'), *authority = at != NULL ? at + 1 : rest;
    *strchrnul(authority, '/') = '\0';
    if (at != NULL)
        *at = '\0';

    g_autoptr(KerfUpstream) upstream = g_new(KerfUpstream, 1);
    *upstream = (KerfUpstream){ variable, .port = DEFAULT_PORT,
                                .headers = at != NULL ? authorization(rest) : g_strdup("") };
    upstream->host = kerf_authority_parse(authority, &upstream->port);
    if (upstream->host != NULL)
        return g_steal_pointer(&upstream);
    kerf_fail(error, KERF_ERROR_FAILED, "%s is not a URL such as http://proxy:3128", variable);
    return NULL;
}

gboolean
kerf_upstream_find(const char *host, guint port, gboolean tunnel, KerfUpstream **upstream,
                   GError **error)
{
    *upstream = NULL;
    const char *variable = first_set(tunnel ? for_tunnels : for_http);
    const char *exemptions = first_set(for_exemptions);
    if (variable == NULL || kerf_upstream_is_exempt(ALWAYS_EXEMPT, host, port) ||
        (exemptions != NULL && kerf_upstream_is_exempt(g_getenv(exemptions), host, port)))
        return TRUE;
    *upstream = parse(variable, error);
    return *upstream != NULL;
}

void
kerf_upstream_free(KerfUpstream *upstream)
{
    g_free(upstream->host);
    g_free(upstream->headers);
    g_free(upstream);
}
