#include "provider/multi.h"

#include "base/io.h"

#include <sys/ioctl.h>

enum {
    FRAME_US = 25 * 1000,
    LONGEST_REST_US = 100 * 1000,
    REST_PER_PIECE_US = 4 * 1000,
    CROWDED_BYTES = 32 << 10,
    READS_IN_A_ROW = 64,
};

typedef struct {
    GSource source;
    curl_socket_t fd;
    gpointer tag;
    GIOCondition wanted;
} Socket;

static CURLM *multi;
static GSource *timer;
static gsize pieces, bytes; /* that the socket being read has asked to rest after */

static void
act(curl_socket_t fd, int events)
{
    int count = 0;
    curl_multi_socket_action(multi, fd, events, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(multi, &count)) != NULL;) {
        KerfMultiOwner *owner = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        owner->done(owner, message->data.result);
    }
}

static void
watch(Socket *socket)
{
    g_source_set_ready_time(&socket->source, -1);
    g_source_modify_unix_fd(&socket->source, socket->tag, socket->wanted);
}

/* Over 250 pieces a second, which nobody can read, each rest gathers enough to make the next one
 * longer. But a long rest must not fill the socket's buffer, and so hold the sender up. */
static void
rest(Socket *socket)
{
    gint64 time = bytes > CROWDED_BYTES
                      ? FRAME_US
                      : CLAMP(pieces * REST_PER_PIECE_US, FRAME_US, LONGEST_REST_US);
    g_source_set_ready_time(&socket->source, g_get_monotonic_time() + time);
    g_source_modify_unix_fd(&socket->source, socket->tag, socket->wanted & ~G_IO_IN);
}

static gboolean
has_input(const Socket *socket)
{
    int waiting = 0;
    return ioctl(socket->fd, FIONREAD, &waiting) == 0 && waiting > 0;
}

static gboolean
dispatch_socket(GSource *source, GSourceFunc callback G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    Socket *socket = (Socket *)source;
    GIOCondition ready = g_source_query_unix_fd(source, socket->tag);
    int events = (ready & (G_IO_IN | G_IO_HUP) ? CURL_CSELECT_IN : 0) |
                 (ready & G_IO_OUT ? CURL_CSELECT_OUT : 0) |
                 (ready & G_IO_ERR ? CURL_CSELECT_ERR : 0);
    pieces = bytes = 0;
    /* libcurl takes one buffer or TLS record at a time. */
    for (int reads = 0; reads < READS_IN_A_ROW; reads++) {
        act(socket->fd, events);
        if (g_source_is_destroyed(source))
            return G_SOURCE_REMOVE;
        if (!has_input(socket))
            break;
        events = CURL_CSELECT_IN;
    }
    if (pieces > 0 && !has_input(socket))
        rest(socket);
    else
        watch(socket);
    return G_SOURCE_CONTINUE;
}

static int
on_socket(CURL *easy G_GNUC_UNUSED, curl_socket_t fd, int what, void *unused G_GNUC_UNUSED,
          void *assigned)
{
    static GSourceFuncs funcs = { .dispatch = dispatch_socket };
    Socket *socket = assigned;
    if (what == CURL_POLL_REMOVE) {
        if (socket != NULL)
            g_source_destroy(&socket->source);
        return 0;
    }
    if (socket == NULL) {
        g_autoptr(GSource) source = g_source_new(&funcs, sizeof(Socket));
        socket = (Socket *)source;
        socket->fd = fd;
        socket->tag = g_source_add_unix_fd(source, fd, 0);
        g_source_attach(source, kerf_io_context());
        curl_multi_assign(multi, fd, socket);
    }
    socket->wanted = (what & CURL_POLL_IN ? G_IO_IN : 0) | (what & CURL_POLL_OUT ? G_IO_OUT : 0);
    watch(socket);
    return 0;
}

static gboolean
dispatch_timer(GSource *source, GSourceFunc callback G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    g_source_set_ready_time(source, -1);
    act(CURL_SOCKET_TIMEOUT, 0);
    return G_SOURCE_CONTINUE;
}

static int
on_timer(CURLM *handle G_GNUC_UNUSED, long delay_ms, void *unused G_GNUC_UNUSED)
{
    g_source_set_ready_time(timer, delay_ms < 0 ? -1 : g_get_monotonic_time() + delay_ms * 1000);
    return 0;
}

void
kerf_multi_add(CURL *easy)
{
    static GSourceFuncs timer_funcs = { .dispatch = dispatch_timer };
    if (multi == NULL) {
        timer = g_source_new(&timer_funcs, sizeof(GSource));
        g_source_attach(timer, kerf_io_context());
        multi = curl_multi_init();
        curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, on_socket);
        curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, on_timer);
    }
    curl_multi_add_handle(multi, easy);
}

void
kerf_multi_remove(CURL *easy)
{
    curl_multi_remove_handle(multi, easy);
}

void
kerf_multi_rest(gsize length)
{
    pieces++;
    bytes += length;
}
