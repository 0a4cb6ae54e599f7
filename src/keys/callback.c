#include "keys/callback.h"

#include "base/error.h"

#include <gio/gio.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_MINUTES = 10, LONGEST_REQUEST = 16384, MOST_VISITORS = 16 };
enum { LISTENER, CANCEL, PASTE, VISITORS, WATCHED = VISITORS + MOST_VISITORS };

/* Browsers open spare connections and say nothing on them, so none may be waited for. */
struct KerfCallback {
    GSocket *socket;
    char *path, *state, *url;
    struct pollfd fds[WATCHED];
    GString *heard[WATCHED];
    guint visits;
    cJSON *answer;
};

/* Without a display, xdg-open would start a text browser on this terminal. */
gboolean
kerf_web_page_open(const char *url)
{
    const char *browser = g_getenv("BROWSER");
    if (browser == NULL && (g_getenv("DISPLAY") != NULL || g_getenv("WAYLAND_DISPLAY") != NULL))
        browser = "xdg-open";
    return browser != NULL &&
           g_spawn_async("/", (char *[]){ (char *)browser, (char *)url, NULL }, NULL,
                         G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                             G_SPAWN_STDERR_TO_DEV_NULL,
                         NULL, NULL, NULL, NULL);
}

KerfCallback *
kerf_callback_new(guint16 port, const char *path, const char *state, GError **error)
{
    g_autoptr(GSocket) socket =
        g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
    if (socket == NULL)
        return NULL;
    g_autoptr(GSocketAddress) wanted = g_inet_socket_address_new_from_string("127.0.0.1", port);
    g_autoptr(GError) fault = NULL;
    if (!g_socket_bind(socket, wanted, TRUE, &fault) || !g_socket_listen(socket, &fault)) {
        kerf_fail(error, KERF_ERROR_CONFLICT, "Cannot wait for the browser. %s.", fault->message);
        return NULL;
    }
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(socket, error);
    if (bound == NULL)
        return NULL;

    KerfCallback *callback = g_new0(KerfCallback, 1);
    callback->path = g_strdup(path);
    callback->state = g_strdup(state);
    callback->url = g_strdup_printf(
        "http://localhost:%u%s", g_inet_socket_address_get_port((GInetSocketAddress *)bound), path);
    for (guint i = 0; i < WATCHED; i++) {
        callback->fds[i] = (struct pollfd){ -1, POLLIN, 0 };
        callback->heard[i] = g_string_new(NULL);
    }
    callback->fds[LISTENER].fd = g_socket_get_fd(socket);
    callback->socket = g_steal_pointer(&socket);
    return callback;
}

static void
hang_up(KerfCallback *callback, guint slot)
{
    if (slot >= VISITORS && callback->fds[slot].fd >= 0)
        close(callback->fds[slot].fd);
    callback->fds[slot].fd = -1;
    g_string_truncate(callback->heard[slot], 0);
}

void
kerf_callback_free(KerfCallback *callback)
{
    for (guint i = 0; i < WATCHED; i++) {
        hang_up(callback, i);
        g_string_free(callback->heard[i], TRUE);
    }
    g_object_unref(callback->socket);
    g_free(callback->path);
    g_free(callback->url);
    g_free(callback->state);
    g_free(callback);
}

const char *
kerf_callback_url(const KerfCallback *callback)
{
    return callback->url;
}

cJSON *
kerf_callback_read(const KerfCallback *callback, const char *text)
{
    g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));
    const char *found = strstr(line, callback->path);
    if (found == NULL)
        return NULL;
    const char *query = found + strlen(callback->path);
    query += *query == '?';
    GUriParamsIter iterator;
    g_uri_params_iter_init(&iterator, query, strcspn(query, " #"), "&", G_URI_PARAMS_WWW_FORM);
    g_autoptr(cJSON) parameters = cJSON_CreateObject();
    for (char *name, *value; g_uri_params_iter_next(&iterator, &name, &value, NULL);) {
        kerf_json_set(parameters, name, kerf_json_string(value));
        g_free(name);
        g_free(value);
    }
    return callback->state == NULL ||
                   g_str_equal(callback->state, kerf_json_get_string(parameters, "state", ""))
               ? g_steal_pointer(&parameters)
               : NULL;
}

static gboolean
take_answer(KerfCallback *callback, const char *text)
{
    callback->answer = kerf_callback_read(callback, text);
    return callback->answer != NULL;
}

static void
serve(KerfCallback *callback, guint slot)
{
    gboolean expected = take_answer(callback, callback->heard[slot]->str);
    g_autofree char *page = g_strconcat(
        expected ? "HTTP/1.1 200 OK" : "HTTP/1.1 404 Not Found",
        "\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n",
        expected ? "You can close this tab, and go back to kerf.\n" : "Not found.\n", NULL);
    send(callback->fds[slot].fd, page, strlen(page), MSG_NOSIGNAL);
    hang_up(callback, slot);
}

static void
hear(KerfCallback *callback, guint slot)
{
    char bytes[4096];
    GString *heard = callback->heard[slot];
    gssize count = read(callback->fds[slot].fd, bytes, sizeof bytes);
    if (count <= 0 || g_string_append_len(heard, bytes, count)->len > LONGEST_REQUEST) {
        hang_up(callback, slot);
    } else if (slot == PASTE && strchr(heard->str, '\n') != NULL) {
        if (!take_answer(callback, heard->str))
            g_printerr("That is not the address. It starts with %s\n", callback->url);
        g_string_truncate(heard, 0);
    } else if (slot != PASTE && strstr(heard->str, "\r\n\r\n") != NULL) {
        serve(callback, slot);
    }
}

static void
admit(KerfCallback *callback)
{
    guint slot = VISITORS + callback->visits++ % MOST_VISITORS;
    hang_up(callback, slot);
    callback->fds[slot].fd = accept4(callback->fds[LISTENER].fd, NULL, NULL, SOCK_CLOEXEC);
}

cJSON *
kerf_callback_wait(KerfCallback *callback, int paste, int cancel, GError **error)
{
    callback->fds[PASTE].fd = paste;
    callback->fds[CANCEL].fd = cancel;
    gint64 deadline = g_get_monotonic_time() + PATIENCE_MINUTES * G_TIME_SPAN_MINUTE;
    while (callback->answer == NULL) {
        gint64 left_ms = (deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
        if (left_ms <= 0 || TEMP_FAILURE_RETRY(poll(callback->fds, WATCHED, left_ms)) <= 0) {
            kerf_fail(error, KERF_ERROR_FAILED, "Nobody signed in within %d minutes.",
                      PATIENCE_MINUTES);
            return NULL;
        }
        if (callback->fds[CANCEL].revents != 0) {
            kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user.");
            return NULL;
        }
        for (guint slot = PASTE; slot < WATCHED && callback->answer == NULL; slot++) {
            if (callback->fds[slot].revents != 0)
                hear(callback, slot);
        }
        if (callback->fds[LISTENER].revents != 0)
            admit(callback);
    }
    return g_steal_pointer(&callback->answer);
}
