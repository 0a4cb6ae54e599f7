#include "serve/door.h"

#include "base/fd.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#define VISIT "kerf-visit"

enum { IDLE_S = 30, LINGER_S = 2, UNACKNOWLEDGED_MS = 120 * 1000 };

struct KerfDoor {
    GSocketService *service;
    GTlsCertificate *certificate;
    SoupServer *server;
    guint port;
    GQueue idle, admitted; /* of Visit, oldest first */
};

/* It belongs to its peer's address, which is all that libsoup tells of a message's connection. */
typedef struct {
    KerfDoor *door;
    GSocket *socket;
    GQueue *queue; /* NULL once it has been hung up on */
    guint timer;
} Visit;

static void
leave_queue(Visit *visit)
{
    g_clear_handle_id(&visit->timer, g_source_remove);
    if (visit->queue != NULL)
        g_queue_remove(g_steal_pointer(&visit->queue), visit);
}

/* libsoup then meets the end of the stream, and lets go of it. */
static void
hang_up(gpointer data)
{
    Visit *visit = data;
    leave_queue(visit);
    g_socket_shutdown(visit->socket, TRUE, TRUE, NULL);
}

static void
free_visit(gpointer data)
{
    Visit *visit = data;
    leave_queue(visit);
    g_object_unref(visit->socket);
    g_free(visit);
}

static void
move_to(Visit *visit, GQueue *queue, guint seconds)
{
    leave_queue(visit);
    visit->queue = queue;
    g_queue_push_tail(queue, visit);
    if (seconds > 0)
        visit->timer = g_timeout_add_once(seconds * 1000, hang_up, visit);
}

/* A TLS handshake takes a thread of GIO's small pool, so none begins while the peer is silent. */
static gboolean
on_spoken(GSocket *socket, GIOCondition condition G_GNUC_UNUSED, gpointer connection)
{
    g_autoptr(GSocketAddress) peer = g_object_steal_data(connection, VISIT);
    const Visit *visit = g_object_get_data(G_OBJECT(peer), VISIT);
    if (visit->queue == NULL)
        return G_SOURCE_REMOVE;
    const KerfDoor *door = visit->door;
    g_autoptr(GSocketAddress) here = g_socket_get_local_address(socket, NULL);
    g_autoptr(GIOStream) stream =
        door->certificate != NULL ? g_tls_server_connection_new(connection, door->certificate, NULL)
                                  : g_object_ref(connection);
    if (stream != NULL && here != NULL)
        soup_server_accept_iostream(door->server, stream, here, peer, NULL);
    return G_SOURCE_REMOVE;
}

static gboolean
on_incoming(GSocketService *service G_GNUC_UNUSED, GSocketConnection *connection,
            GObject *source G_GNUC_UNUSED, gpointer data)
{
    KerfDoor *door = data;
    GSocket *socket = g_socket_connection_get_socket(connection);
    if (door->idle.length + door->admitted.length >= KERF_MOST_CONNECTIONS)
        hang_up(door->idle.head->data);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
    g_socket_set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, UNACKNOWLEDGED_MS, NULL);
    g_socket_set_keepalive(socket, TRUE);

    Visit *visit = g_new(Visit, 1);
    *visit = (Visit){ door, .socket = g_object_ref(socket) };
    GSocketAddress *peer = g_socket_address_new_from_native(
        &(struct sockaddr_in){ .sin_family = AF_INET }, sizeof(struct sockaddr_in));
    g_object_set_data_full(G_OBJECT(peer), VISIT, visit, free_visit);
    g_object_set_data_full(G_OBJECT(connection), VISIT, peer, g_object_unref);
    move_to(visit, &door->idle, IDLE_S);
    g_autoptr(GSource) waiting = g_socket_create_source(socket, G_IO_IN, NULL);
    g_source_set_callback(waiting, G_SOURCE_FUNC(on_spoken), g_object_ref(connection),
                          g_object_unref);
    g_source_attach(waiting, NULL);
    return TRUE;
}

/* libsoup closes a connection after each answer unless it has a listener of its own. This one has
 * lost its name, so nobody can go round the door. */
static void
keep_connections(SoupServer *server)
{
    g_autofree char *folder = g_dir_make_tmp("kerf-XXXXXX", NULL);
    if (folder == NULL)
        return;
    /* The folder's own path may be too long for a socket. */
    g_auto(KerfFd) fd = open(folder, O_PATH | O_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/unused", fd);
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
    if (socket != NULL && g_socket_bind(socket, address, FALSE, NULL) && unlink(path) == 0 &&
        g_socket_listen(socket, NULL))
        soup_server_listen_socket(server, socket, 0, NULL);
    rmdir(folder);
}

KerfDoor *
kerf_door_open(GSocketAddress *address, GTlsCertificate *certificate, SoupServer *server,
               GError **error)
{
    g_autoptr(GSocketService) service = g_socket_service_new();
    g_autoptr(GSocketAddress) bound = NULL;
    g_socket_listener_set_backlog(G_SOCKET_LISTENER(service), KERF_MOST_CONNECTIONS);
    if (!g_socket_listener_add_address(G_SOCKET_LISTENER(service), address, G_SOCKET_TYPE_STREAM,
                                       G_SOCKET_PROTOCOL_TCP, NULL, &bound, error))
        return NULL;
    keep_connections(server);
    KerfDoor *door = g_new(KerfDoor, 1);
    *door = (KerfDoor){ g_steal_pointer(&service), certificate, server,
                        .port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)) };
    g_signal_connect(door->service, "incoming", G_CALLBACK(on_incoming), door);
    return door;
}

guint
kerf_door_port(const KerfDoor *door)
{
    return door->port;
}

void
kerf_door_close(KerfDoor *door)
{
    g_signal_handlers_disconnect_by_data(door->service, door);
    g_socket_service_stop(door->service);
    g_socket_listener_close(G_SOCKET_LISTENER(door->service));
    g_object_unref(door->service);
    while (door->idle.length + door->admitted.length > 0)
        hang_up(g_queue_peek_head(door->idle.length > 0 ? &door->idle : &door->admitted));
    g_free(door);
}

static Visit *
visit_of(SoupServerMessage *message)
{
    return g_object_get_data(G_OBJECT(soup_server_message_get_remote_address(message)), VISIT);
}

static void
on_finished(SoupServerMessage *message G_GNUC_UNUSED, gpointer peer)
{
    Visit *visit = g_object_get_data(peer, VISIT);
    if (visit->queue != NULL)
        move_to(visit, &visit->door->idle, IDLE_S);
}

static void
on_chunk(SoupServerMessage *message, GBytes *chunk G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    Visit *visit = visit_of(message);
    if (visit->queue != NULL)
        move_to(visit, visit->queue, IDLE_S);
}

void
kerf_door_admit(SoupServerMessage *message)
{
    Visit *visit = visit_of(message);
    if (visit->queue == NULL)
        return;
    move_to(visit, &visit->door->admitted, IDLE_S);
    g_signal_connect(message, "got-chunk", G_CALLBACK(on_chunk), NULL);
    g_signal_connect_object(message, "finished", G_CALLBACK(on_finished),
                            soup_server_message_get_remote_address(message), 0);
}

GSocket *
kerf_door_seat(SoupServerMessage *message)
{
    Visit *visit = visit_of(message);
    g_clear_handle_id(&visit->timer, g_source_remove);
    return visit->socket;
}

guint
kerf_door_count_admitted(const KerfDoor *door)
{
    return door->admitted.length;
}

/* Closing with input unread resets the connection, and the client would never see why. */
static void
on_drained(GObject *input, GAsyncResult *result, gpointer stream)
{
    if (result == NULL || g_input_stream_skip_finish(G_INPUT_STREAM(input), result, NULL) > 0) {
        g_input_stream_skip_async(g_io_stream_get_input_stream(stream), 1 << 16, G_PRIORITY_LOW,
                                  NULL, on_drained, stream);
        return;
    }
    g_object_unref(stream);
}

static void
on_told(GObject *output, GAsyncResult *result, gpointer stream)
{
    g_output_stream_write_all_finish(G_OUTPUT_STREAM(output), result, NULL, NULL);
    on_drained(NULL, NULL, stream);
}

void
kerf_door_turn_away(SoupServerMessage *message, guint status, const char *json)
{
    Visit *visit = visit_of(message);
    GSocketAddress *peer = g_object_ref(soup_server_message_get_remote_address(message));
    if (visit->queue != NULL)
        move_to(visit, &visit->door->idle, LINGER_S);
    char *text = g_strdup_printf(
        "HTTP/1.1 %u %s\r\nContent-Type: application/json\r\nX-Content-Type-Options: nosniff\r\n%s"
        "Content-Length: %zu\r\nConnection: close\r\n\r\n%s",
        status, soup_status_get_phrase(status),
        status == SOUP_STATUS_UNAUTHORIZED ? "WWW-Authenticate: Bearer\r\n" : "", strlen(json),
        json);
    GIOStream *stream = soup_server_message_steal_connection(message);
    g_object_set_data_full(G_OBJECT(stream), VISIT, peer, g_object_unref);
    g_object_set_data_full(G_OBJECT(stream), "kerf-refusal", text, g_free);
    g_output_stream_write_all_async(g_io_stream_get_output_stream(stream), text, strlen(text),
                                    G_PRIORITY_DEFAULT, NULL, on_told, stream);
}
