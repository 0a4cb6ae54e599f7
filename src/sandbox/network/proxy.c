#include "sandbox/network/proxy.h"

#include "base/error.h"
#include "base/fd.h"
#include "sandbox/network/server.h"
#include "sandbox/network/stream.h"

#include <string.h>
#include <sys/eventfd.h>

/* Not 127.0.0.1, so that it is never listed or forwarded as a command's own server. */
#define ADDRESS "127.0.0.3"
#define OWN_LOOPBACK "localhost,127.0.0.1,0.0.0.0,::1"

enum { MAX_NOTES = 20 };
enum { LISTENER, RELEASED };

struct KerfProxy {
    KerfServer *server;
    KerfJudgeFunc judge;
    gpointer data;
    int released; /* an eventfd */

    GMutex lock; /* for the rest */
    GPtrArray *notes;
    gboolean more_notes;
    guint judging;
    gint64 held_since, held; /* microseconds */
};

static void
note(KerfProxy *proxy, const char *text)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&proxy->lock);
    if (g_ptr_array_find_with_equal_func(proxy->notes, text, g_str_equal, NULL))
        return;
    if (proxy->notes->len < MAX_NOTES)
        g_ptr_array_add(proxy->notes, g_strdup(text));
    else
        proxy->more_notes = TRUE;
}

static gboolean
judge_and_time(const char *host, guint port, const char *address, const char *kind,
               GCancellable *ended, gpointer data, GError **error)
{
    KerfProxy *proxy = data;
    g_mutex_lock(&proxy->lock);
    if (proxy->judging++ == 0)
        proxy->held_since = g_get_monotonic_time();
    g_mutex_unlock(&proxy->lock);

    gboolean allowed = proxy->judge(host, port, address, kind, ended, proxy->data, error);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&proxy->lock);
    if (--proxy->judging == 0) {
        proxy->held += g_get_monotonic_time() - proxy->held_since;
        eventfd_write(proxy->released, 1);
    }
    return allowed;
}

/* Most programs show only the status line of a failed CONNECT, so it too names the cause. */
static const char *
status_of(const GError *error)
{
    switch (error->code) {
    case KERF_ERROR_DENIED:
        return "403 Forbidden by kerf's sandbox";
    case KERF_ERROR_INVALID:
        return "400 Bad Request";
    case KERF_ERROR_TOO_LARGE:
        return "431 Request Header Fields Too Large";
    default:
        return "502 Bad Gateway";
    }
}

/* It is short enough not to block. */
static void
refuse(KerfProxy *proxy, GSocket *client, const char *status, const char *why)
{
    note(proxy, why);
    g_autofree char *response =
        g_strdup_printf("HTTP/1.1 %s\r\nContent-Type: text/plain; charset=utf-8\r\n"
                        "Content-Length: %zu\r\nConnection: close\r\n\r\n%s\n",
                        status, strlen(why) + 1, why);
    kerf_stream_write(client, response, NULL, NULL);
}

static gboolean
pass_on(KerfProxy *proxy, GSocket *client, GCancellable *closing, GError **error)
{
    g_autoptr(GError) unread = NULL;
    g_autoptr(GString) head = kerf_stream_read_head(client, closing, &unread);
    if (g_error_matches(unread, KERF_ERROR, KERF_ERROR_TOO_LARGE))
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The sandbox's proxy refused a request: %s.",
                         unread->message);
    if (head == NULL)
        return TRUE;
    g_autoptr(KerfRequest) request = kerf_request_parse(head->str, head->len, error);
    g_autoptr(GSocket) server =
        request != NULL ? kerf_route_open(request, judge_and_time, proxy, closing, error) : NULL;
    if (server == NULL)
        return FALSE;
    if (request->path != NULL ||
        kerf_stream_write(client, "HTTP/1.1 200 Connection established\r\n\r\n", closing, NULL))
        kerf_stream_join(client, server, request->body, closing);
    return TRUE;
}

static void
serve(GSocket *client, GCancellable *closing, gpointer proxy)
{
    g_autoptr(GError) error = NULL;
    if (pass_on(proxy, client, closing, &error) || error->domain != KERF_ERROR)
        return;
    refuse(proxy, client, status_of(error), error->message);
    kerf_stream_linger(client, closing);
}

static void
turn_away(GSocket *client, gpointer proxy)
{
    g_autofree char *why =
        g_strdup_printf("The sandbox's proxy refused a connection: a command may have %d at once.",
                        KERF_MAX_CONNECTIONS);
    refuse(proxy, client, "503 Too Many Connections", why);
}

KerfProxy *
kerf_proxy_new(int socket, KerfJudgeFunc judge, gpointer data, GError **error)
{
    KerfProxy *proxy = g_new(KerfProxy, 1);
    *proxy = (KerfProxy){ .judge = judge,
                          .data = data,
                          .released = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                          .notes = g_ptr_array_new_with_free_func(g_free) };
    g_mutex_init(&proxy->lock);
    if (proxy->released < 0) {
        kerf_fail_errno(error, "Cannot set up the proxy");
        kerf_fd_close(socket);
    } else {
        proxy->server =
            kerf_server_new(socket, ADDRESS, 0, (KerfService){ serve, turn_away, proxy }, error);
    }
    if (proxy->server != NULL)
        return proxy;
    g_free(kerf_proxy_close(proxy));
    return NULL;
}

char *
kerf_proxy_close(KerfProxy *proxy)
{
    g_clear_pointer(&proxy->server, kerf_server_free);
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < proxy->notes->len; i++)
        g_string_append_printf(lines, "[%s]\n", (const char *)proxy->notes->pdata[i]);
    if (proxy->more_notes)
        g_string_append(lines, "[More connections were refused or failed.]\n");
    if (proxy->released >= 0)
        kerf_fd_close(proxy->released);
    g_ptr_array_unref(proxy->notes);
    g_mutex_clear(&proxy->lock);
    g_free(proxy);
    return g_string_free(lines, lines->len == 0);
}

GStrv
kerf_proxy_announce(const KerfProxy *proxy, GStrv environment)
{
    g_autofree char *url =
        g_strdup_printf("http://" ADDRESS ":%u", kerf_server_port(proxy->server));
    const char *const variables[][2] = {
        { "http_proxy", url },  { "HTTP_PROXY", url },        { "https_proxy", url },
        { "HTTPS_PROXY", url }, { "no_proxy", OWN_LOOPBACK }, { "NO_PROXY", OWN_LOOPBACK },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
        environment = g_environ_setenv(environment, variables[i][0], variables[i][1], TRUE);
    return environment;
}

void
kerf_proxy_prepare(const KerfProxy *proxy, struct pollfd *sources)
{
    sources[LISTENER] = (struct pollfd){ .fd = kerf_server_fd(proxy->server), .events = POLLIN };
    sources[RELEASED] = (struct pollfd){ .fd = proxy->released, .events = POLLIN };
}

void
kerf_proxy_dispatch(KerfProxy *proxy, const struct pollfd *sources)
{
    g_autoptr(GError) error = NULL;
    if (sources[LISTENER].revents != 0 && !kerf_server_accept(proxy->server, &error))
        note(proxy, error->message);
    if (sources[RELEASED].revents != 0)
        eventfd_read(proxy->released, &(eventfd_t){ 0 });
}

gint64
kerf_proxy_held_ms(KerfProxy *proxy)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&proxy->lock);
    return proxy->judging > 0 ? -1 : proxy->held / 1000;
}
