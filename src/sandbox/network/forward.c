#include "sandbox/network/forward.h"

#include "base/error.h"
#include "base/fd.h"
#include "sandbox/network/server.h"
#include "sandbox/network/stream.h"

#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FORWARDS = 32 };

struct KerfForwards {
    KerfSocketFunc open_inside;
    gpointer data;
    GMutex lock;
    GHashTable *by_port;
};

typedef struct {
    const KerfForwards *forwards;
    guint port;
    KerfServer *server;
    GCancellable *stop;
    GThread *thread;
} Forward;

static GSocket *
dial_inside(const Forward *forward, GSocketFamily family, GCancellable *cancellable)
{
    int fd = forward->forwards->open_inside(forward->forwards->data, family, NULL);
    g_autoptr(GSocket) server = fd < 0 ? NULL : g_socket_new_from_fd(fd, NULL);
    g_autoptr(GInetAddress) loopback = g_inet_address_new_loopback(family);
    g_autoptr(GSocketAddress) target = g_inet_socket_address_new(loopback, forward->port);
    if (server == NULL || !g_socket_connect(server, target, cancellable, NULL))
        return NULL;
    return g_steal_pointer(&server);
}

/* Node takes "localhost" for ::1 alone. */
static void
serve(GSocket *client, GCancellable *closing, gpointer forward)
{
    g_autoptr(GSocket) server = dial_inside(forward, G_SOCKET_FAMILY_IPV4, closing);
    if (server == NULL)
        server = dial_inside(forward, G_SOCKET_FAMILY_IPV6, closing);
    if (server != NULL)
        kerf_stream_join(client, server, (KerfBody){ .state = KERF_BODY_ENDLESS }, closing);
}

static gpointer
take_connections(gpointer data)
{
    Forward *forward = data;
    int stop = g_cancellable_get_fd(forward->stop);
    while (!g_cancellable_is_cancelled(forward->stop)) {
        struct pollfd waits[] = { { kerf_server_fd(forward->server), POLLIN, 0 },
                                  { stop, POLLIN, 0 } };
        if (poll(waits, G_N_ELEMENTS(waits), -1) > 0 && waits[0].revents != 0)
            kerf_server_accept(forward->server, NULL);
    }
    g_cancellable_release_fd(forward->stop);
    return NULL;
}

static void
end_forward(gpointer data)
{
    Forward *forward = data;
    g_cancellable_cancel(forward->stop);
    g_thread_join(forward->thread);
    kerf_server_free(forward->server);
    g_object_unref(forward->stop);
    g_free(forward);
}

KerfForwards *
kerf_forwards_new(KerfSocketFunc open_inside, gpointer data)
{
    KerfForwards *forwards = g_new(KerfForwards, 1);
    *forwards = (KerfForwards){ open_inside, data,
                                .by_port = g_hash_table_new_full(NULL, NULL, NULL, end_forward) };
    g_mutex_init(&forwards->lock);
    return forwards;
}

void
kerf_forwards_free(KerfForwards *forwards)
{
    g_hash_table_unref(forwards->by_port);
    g_mutex_clear(&forwards->lock);
    g_free(forwards);
}

guint
kerf_forwards_add(KerfForwards *forwards, guint port, guint host_port, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&forwards->lock);
    const Forward *present = g_hash_table_lookup(forwards->by_port, GUINT_TO_POINTER(port));
    if (present != NULL)
        return kerf_fail(error, KERF_ERROR_CONFLICT,
                         "Port %u is already forwarded, to 127.0.0.1:%u.", port,
                         kerf_server_port(present->server));
    if (g_hash_table_size(forwards->by_port) == MAX_FORWARDS)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "At most %d ports can be forwarded.",
                         MAX_FORWARDS);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return kerf_fail_errno(error, "Cannot open a socket");

    g_autofree Forward *forward = g_new(Forward, 1);
    *forward = (Forward){ .forwards = forwards, .port = port };
    KerfServer *server =
        kerf_server_new(fd, "127.0.0.1", host_port, (KerfService){ serve, .data = forward }, error);
    if (server == NULL)
        return 0;
    forward->server = server;
    forward->stop = g_cancellable_new();
    forward->thread = g_thread_new("kerf-forward", take_connections, forward);
    g_hash_table_insert(forwards->by_port, GUINT_TO_POINTER(port), g_steal_pointer(&forward));
    return kerf_server_port(server);
}

gboolean
kerf_forwards_remove(KerfForwards *forwards, guint port, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&forwards->lock);
    return g_hash_table_remove(forwards->by_port, GUINT_TO_POINTER(port)) ||
           kerf_fail(error, KERF_ERROR_NOT_FOUND, "Port %u is not forwarded.", port);
}

/* Marks the listeners that 127.0.0.1 or ::1 leads to. The kernel prints each 32 bits of an address
 * as a number of this machine's byte order. */
static void
mark_listeners(guint8 *listening, GPid inside, const char *table)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/net/%s", inside, table), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_autofree char *pattern =
        g_strdup_printf(": (?:0+|(?:0{16}%08X)?%08X|0{24}%08X):([0-9A-F]{4}) 0+:0000 0A ",
                        htonl(G_MAXUINT16), htonl(INADDR_LOOPBACK), htonl(1));
    g_autoptr(GRegex) listener = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(listener, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *port = g_match_info_fetch(match, 1);
        listening[g_ascii_strtoull(port, NULL, 16)] = TRUE;
    }
}

cJSON *
kerf_forwards_list(KerfForwards *forwards, GPid inside)
{
    g_autofree guint8 *listening = g_new0(guint8, G_MAXUINT16 + 1);
    mark_listeners(listening, inside, "tcp");
    mark_listeners(listening, inside, "tcp6");

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&forwards->lock);
    cJSON *ports = cJSON_CreateArray();
    for (guint port = 1; port <= G_MAXUINT16; port++) {
        const Forward *forward = g_hash_table_lookup(forwards->by_port, GUINT_TO_POINTER(port));
        if (forward == NULL && !listening[port])
            continue;
        cJSON *host_port =
            forward != NULL ? kerf_json_int(kerf_server_port(forward->server)) : NULL;
        cJSON_AddItemToArray(ports, kerf_json_object("port", kerf_json_int(port), "listening",
                                                     kerf_json_bool(listening[port]), "host_port",
                                                     host_port, NULL));
    }
    return ports;
}
