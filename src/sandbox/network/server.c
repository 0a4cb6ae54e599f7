#include "sandbox/network/server.h"

#include "base/error.h"
#include "base/fd.h"

#include <arpa/inet.h>
#include <errno.h>

struct KerfServer {
    int fd;
    guint port;
    KerfService service;
    GPtrArray *connections;
    GCancellable *closing; /* NULL until the first of them */
};

typedef struct {
    KerfServer *server;
    GSocket *client;
    GThread *thread;
    gint done;
} Connection;

static gpointer
serve(gpointer data)
{
    Connection *connection = data;
    const KerfServer *server = connection->server;
    server->service.serve(connection->client, server->closing, server->service.data);
    g_atomic_int_set(&connection->done, TRUE);
    g_object_unref(connection->client);
    return NULL;
}

static void
join(gpointer data)
{
    Connection *connection = data;
    g_thread_join(connection->thread);
    g_free(connection);
}

KerfServer *
kerf_server_new(int socket, const char *address, guint port, KerfService service, GError **error)
{
    struct sockaddr_in place = { .sin_family = AF_INET, .sin_port = htons(port) };
    socklen_t size = sizeof place;
    inet_pton(AF_INET, address, &place.sin_addr);
    if (setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &(int){ port != 0 }, sizeof(int)) < 0 ||
        bind(socket, &place, size) < 0 || listen(socket, SOMAXCONN) < 0 ||
        getsockname(socket, &place, &size) < 0) {
        kerf_fail_errno(error, "Cannot listen on %s:%u", address, port);
        kerf_fd_close(socket);
        return NULL;
    }
    KerfServer *server = g_new(KerfServer, 1);
    *server = (KerfServer){ socket, ntohs(place.sin_port), service,
                            .connections = g_ptr_array_new_with_free_func(join) };
    return server;
}

void
kerf_server_free(KerfServer *server)
{
    if (server->fd >= 0)
        kerf_fd_close(server->fd);
    g_cancellable_cancel(server->closing);
    g_ptr_array_unref(server->connections);
    g_clear_object(&server->closing);
    g_free(server);
}

guint
kerf_server_port(const KerfServer *server)
{
    return server->port;
}

int
kerf_server_fd(const KerfServer *server)
{
    return server->fd;
}

static gboolean
has_room(KerfServer *server)
{
    for (guint i = server->connections->len; i-- > 0;) {
        if (g_atomic_int_get(&((Connection *)server->connections->pdata[i])->done))
            g_ptr_array_remove_index_fast(server->connections, i);
    }
    return server->connections->len < KERF_MAX_CONNECTIONS;
}

static gboolean
start(KerfServer *server, GSocket *client, GError **error)
{
    if (server->closing == NULL)
        server->closing = g_cancellable_new();
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){ .server = server, .client = client };
    connection->thread = g_thread_try_new("kerf-connection", serve, connection, error);
    if (connection->thread != NULL) {
        g_ptr_array_add(server->connections, connection);
        return TRUE;
    }
    g_object_unref(client);
    g_free(connection);
    return FALSE;
}

gboolean
kerf_server_accept(KerfServer *server, GError **error)
{
    int fd = accept4(server->fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0 && (errno == EAGAIN || errno == ECONNABORTED))
        return TRUE;
    if (fd < 0) {
        /* The connection would stay in the queue, and wake the caller without end. */
        kerf_fail_errno(error, "kerf stopped taking connections");
        kerf_fd_close(server->fd);
        server->fd = -1;
        return FALSE;
    }
    GSocket *client = g_socket_new_from_fd(fd, error);
    if (client == NULL) {
        kerf_fd_close(fd);
        return FALSE;
    }
    if (has_room(server))
        return start(server, client, error);
    if (server->service.turn_away != NULL)
        server->service.turn_away(client, server->service.data);
    g_object_unref(client);
    return TRUE;
}
