#include "sandbox/network/stream.h"

#include "base/error.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>

enum {
    BUFFER = 64 * 1024,
    PATIENCE_S = 60,
    NEXT_ADDRESS_S = 4, /* so that a broken IPv6 route does not use up the client's patience */
    LINGER_S = 5,
};

/* One direction of a joined pair. */
typedef struct {
    int from, to;
    KerfBody body;
    gboolean ended;
    gsize start, end;
    char bytes[BUFFER];
} Flow;

GSocket *
kerf_stream_dial(const GList *addresses, guint port, GCancellable *cancellable, GError **error)
{
    for (const GList *link = addresses; link != NULL; link = link->next) {
        GError **failure = link->next == NULL ? error : NULL;
        g_autoptr(GSocketAddress) target = g_inet_socket_address_new(link->data, port);
        g_autoptr(GSocket) socket =
            g_socket_new(g_socket_address_get_family(target), G_SOCKET_TYPE_STREAM,
                         G_SOCKET_PROTOCOL_TCP, failure);
        if (socket == NULL)
            continue;
        g_socket_set_timeout(socket, link->next == NULL ? PATIENCE_S : NEXT_ADDRESS_S);
        if (g_socket_connect(socket, target, cancellable, failure))
            return g_steal_pointer(&socket);
    }
    return NULL;
}

/* The length of `head` up to its first blank line, or 0. None ends before `from`. */
static gsize
find_end(const GString *head, gsize from)
{
    for (gsize i = MAX(from, 2); i < head->len; i++) {
        const char *at = head->str + i;
        if (*at == '\n' && (at[-1] == '\n' || (at[-1] == '\r' && at[-2] == '\n')))
            return i + 1;
    }
    return 0;
}

GString *
kerf_stream_read_head(GSocket *socket, GCancellable *cancellable, GError **error)
{
    g_autoptr(GString) head = g_string_new(NULL);
    g_socket_set_timeout(socket, PATIENCE_S);
    while (head->len < KERF_MAX_HEAD) {
        char bytes[4096];
        GInputVector room = { bytes, MIN(sizeof bytes, KERF_MAX_HEAD - head->len) };
        int flags = G_SOCKET_MSG_PEEK;
        gssize length = g_socket_receive_message(socket, NULL, &room, 1, NULL, NULL, &flags,
                                                 cancellable, error);
        if (length == 0)
            kerf_fail(error, KERF_ERROR_FAILED, "Connection closed");
        if (length <= 0)
            return NULL;
        gsize before = head->len, end = find_end(g_string_append_len(head, bytes, length), before);
        if (end > 0)
            g_string_truncate(head, end);
        if (g_socket_receive(socket, bytes, head->len - before, cancellable, error) < 0)
            return NULL;
        if (end > 0)
            return g_steal_pointer(&head);
    }
    kerf_fail(error, KERF_ERROR_TOO_LARGE, "its headers are over %d KiB", KERF_MAX_HEAD / 1024);
    return NULL;
}

gboolean
kerf_stream_write(GSocket *socket, const char *text, GCancellable *cancellable, GError **error)
{
    g_socket_set_timeout(socket, PATIENCE_S);
    for (gssize sent; *text != '\0'; text += sent) {
        sent = g_socket_send(socket, text, strlen(text), cancellable, error);
        if (sent < 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean
is_full(const Flow *flow)
{
    return flow->start < flow->end;
}

/* Returns FALSE if the whole connection is broken. */
static gboolean
fill(Flow *flow)
{
    gssize length = recv(flow->from, flow->bytes, sizeof flow->bytes, MSG_DONTWAIT);
    if (length < 0)
        return errno == EAGAIN;
    if (length == 0) {
        flow->ended = TRUE;
        shutdown(flow->to, SHUT_WR);
    }
    length = kerf_body_take(&flow->body, flow->bytes, length);
    flow->start = 0;
    flow->end = MAX(length, 0);
    return length >= 0;
}

/* A side that takes no more may still have said why, so the other direction goes on. */
static void
empty(Flow *flow)
{
    gssize sent = send(flow->to, flow->bytes + flow->start, flow->end - flow->start,
                       MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
        flow->start += sent;
    } else if (errno != EAGAIN) {
        flow->start = flow->end;
        flow->ended = TRUE;
    }
}

static struct pollfd
next_wait(const Flow *flow)
{
    if (is_full(flow))
        return (struct pollfd){ .fd = flow->to, .events = POLLOUT };
    return (struct pollfd){ .fd = flow->ended ? -1 : flow->from, .events = POLLIN };
}

static void
pump(Flow *flows, int cancel)
{
    while (!flows[0].ended || !flows[1].ended) {
        struct pollfd waits[] = { next_wait(&flows[0]),
                                  next_wait(&flows[1]),
                                  { cancel, POLLIN, 0 } };
        if (TEMP_FAILURE_RETRY(poll(waits, G_N_ELEMENTS(waits), -1)) < 0 || waits[2].revents != 0)
            return;
        for (int i = 0; i < 2; i++) {
            if (waits[i].revents != 0 && !is_full(&flows[i]) && !fill(&flows[i]))
                return;
            if (waits[i].revents != 0 && is_full(&flows[i]))
                empty(&flows[i]);
        }
    }
}

void
kerf_stream_join(GSocket *client, GSocket *server, KerfBody body, GCancellable *cancellable)
{
    g_socket_set_option(client, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
    g_socket_set_option(server, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
    g_autofree Flow *flows = g_new0(Flow, 2);
    flows[0].from = flows[1].to = g_socket_get_fd(client);
    flows[0].to = flows[1].from = g_socket_get_fd(server);
    flows[0].body = body;
    flows[1].body.state = KERF_BODY_ENDLESS;
    pump(flows, g_cancellable_get_fd(cancellable));
    g_cancellable_release_fd(cancellable);
}

void
kerf_stream_linger(GSocket *client, GCancellable *cancellable)
{
    char bytes[4096];
    g_socket_shutdown(client, FALSE, TRUE, NULL);
    g_socket_set_timeout(client, LINGER_S);
    while (g_socket_receive(client, bytes, sizeof bytes, cancellable, NULL) > 0)
        continue;
}
