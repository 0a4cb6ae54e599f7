#include "serve/module.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/servers.h"
#include "base/settings.h"
#include "peer/wire.h"
#include "serve/router.h"

#include <glib-unix.h>
#include <sys/random.h>
#include <sys/resource.h>

enum { TOKEN_BYTES = 24, DESCRIPTORS = 8192 };

static char *
choose_token(gboolean *own, GError **error)
{
    const char *given = g_getenv("KERF_TOKEN");
    *own = given != NULL && *given != '\0';
    guchar bytes[TOKEN_BYTES];
    if (!*own && getrandom(bytes, sizeof bytes, 0) != sizeof bytes) {
        kerf_fail_errno(error, "Cannot make a token");
        return NULL;
    }
    g_autofree char *token =
        *own ? g_strstrip(g_strdup(given))
             : g_strdelimit(g_strdelimit(g_base64_encode(bytes, sizeof bytes), "+", '-'), "/", '_');
    return kerf_servers_check_token(token, error) ? g_steal_pointer(&token) : NULL;
}

static GSocketAddress *
choose_address(const KerfServeOptions *options, const cJSON *settings, GError **error)
{
    const char *host = options->address != NULL ? options->address : "127.0.0.1";
    g_autofree char *usual =
        g_strdup_printf("%" G_GINT64_FORMAT, kerf_json_get_int(settings, "server_port", 0));
    const char *written = options->port != NULL ? options->port : usual;
    guint64 port = 0;
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(host);
    if (address == NULL)
        kerf_fail(error, KERF_ERROR_INVALID,
                  "--listen takes a numeric address, such as 0.0.0.0, and not %s.", host);
    else if (!g_ascii_string_to_unsigned(written, 10, 0, G_MAXUINT16, &port, NULL))
        kerf_fail(error, KERF_ERROR_INVALID, "A port is a number up to 65535, and not %s.",
                  written);
    else if (options->certificate == NULL &&
             (options->key != NULL || !g_inet_address_get_is_loopback(address)))
        kerf_fail(error, KERF_ERROR_INVALID,
                  "Any address but the loopback needs TLS: give --cert and --key. Or keep to the "
                  "loopback, and reach it with ssh -L.");
    else
        return g_inet_socket_address_new(address, port);
    return NULL;
}

/* GLib would parse all of the system's authorities for each connection, although no client is asked
 * for a certificate. */
static void
trust_only(const char *certificate)
{
    g_autofree char *path = g_canonicalize_filename(certificate, NULL);
    g_autoptr(GTlsDatabase) database = g_tls_file_database_new(path, NULL);
    g_tls_backend_set_default_database(g_tls_backend_get_default(), database);
}

static gboolean
load_certificate(const KerfServeOptions *options, GTlsCertificate **certificate, GError **error)
{
    if (options->certificate == NULL)
        return TRUE;
    *certificate = g_tls_certificate_new_from_files(
        options->certificate, options->key != NULL ? options->key : options->certificate, error);
    g_prefix_error(error, "Cannot use the certificate %s: ", options->certificate);
    if (*certificate != NULL)
        trust_only(options->certificate);
    return *certificate != NULL;
}

/* With TLS, by a name that clients will accept. */
static char *
spell_url(GSocketAddress *address, GTlsCertificate *certificate, guint port)
{
    GInetAddress *bound = g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(address));
    g_autofree char *host = g_inet_address_to_string(bound);
    if (certificate != NULL && g_inet_address_get_is_any(bound)) {
        g_autoptr(GPtrArray) names = g_tls_certificate_get_dns_names(certificate);
        g_autoptr(GPtrArray) numbers = g_tls_certificate_get_ip_addresses(certificate);
        g_free(host);
        host = names != NULL && names->len > 0 ? g_strndup(g_bytes_get_data(names->pdata[0], NULL),
                                                           g_bytes_get_size(names->pdata[0]))
               : numbers != NULL && numbers->len > 0 ? g_inet_address_to_string(numbers->pdata[0])
                                                     : g_strdup("localhost");
    }
    return g_uri_join(G_URI_FLAGS_NONE, certificate != NULL ? "https" : "http", NULL, host,
                      (int)port, "", NULL, NULL);
}

/* Each connection and each session takes some, and the usual limit is 1,024. */
static void
allow_more_descriptors(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = MAX(limit.rlim_cur, MIN(limit.rlim_max, DESCRIPTORS));
    setrlimit(RLIMIT_NOFILE, &limit);
}

static gboolean
on_signal(gpointer stopped)
{
    *(gboolean *)stopped = TRUE;
    return G_SOURCE_CONTINUE;
}

static gboolean
run(const KerfServeOptions *options, const KerfServing *serving, const KerfGuard *guard,
    GSocketAddress *address, gboolean own_token, GError **error)
{
    KerfRouter *router = kerf_router_open(serving, guard, address, error);
    if (router == NULL) {
        g_prefix_error(error, "Cannot listen; --port chooses another port. ");
        return FALSE;
    }
    /* A second signal ends kerf at once, but for SIGTERM, which the server may send itself. */
    enum { OWN_SIGNAL = 1 };
    gboolean stopped = FALSE;
    const guint signals[] = { g_unix_signal_add(SIGINT, on_signal, &stopped),
                              g_unix_signal_add(SIGTERM, on_signal, &stopped),
                              g_unix_signal_add(SIGHUP, on_signal, &stopped) };
    g_autofree char *url = spell_url(address, guard->certificate, kerf_router_port(router));
    g_auto(KerfFd) announced = kerf_servers_announce(serving->folder, url, guard->token, error);
    if (announced >= 0)
        options->ready(url, own_token ? NULL : guard->token, options->data);
    while (announced >= 0 && !stopped)
        g_main_context_iteration(NULL, TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        if (i != OWN_SIGNAL)
            g_source_remove(signals[i]);
    kerf_router_close(router);
    g_source_remove(signals[OWN_SIGNAL]);
    return stopped;
}

gboolean
kerf_serve(const KerfServeOptions *options, GError **error)
{
    g_autoptr(KerfSettings) settings =
        kerf_settings_load(kerf_json_get(options->options, "flags"), error);
    g_autoptr(GSocketAddress) address =
        settings != NULL ? choose_address(options, kerf_settings_values(settings), error) : NULL;
    gboolean own_token = FALSE;
    g_autofree char *token = address != NULL ? choose_token(&own_token, error) : NULL;
    g_autoptr(GTlsCertificate) certificate = NULL;
    if (token == NULL || !load_certificate(options, &certificate, error))
        return FALSE;
    g_autofree char *folder = realpath(kerf_json_get_string(options->options, "cwd", "."), NULL);
    if (folder == NULL)
        return kerf_fail_errno(error, "Cannot open this folder");
    allow_more_descriptors();
    return run(options, &(KerfServing){ options->options, kerf_settings_values(settings), folder },
               &(KerfGuard){ token, certificate, options->origins }, address, own_token, error);
}
