#include "serve/dispatch.h"

#include "base/error.h"
#include "peer/wire.h"

#include <glib-unix.h>
#include <poll.h>

#define JSON_TYPE "application/json"
#define LINES_TYPE "application/x-ndjson"
#define EVENTS_TYPE "text/event-stream"

/* The web client is all files of this server's, and no other page may frame it. */
#define POLICY                                                                                     \
    "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; "        \
    "frame-ancestors 'none'"

enum { MOST_UNSENT = 256 * 1024 };

struct KerfExchange {
    /* These never change. */
    KerfDispatch dispatch;
    char *wildcard, *origin, *last_event;
    GHashTable *query;
    GCancellable *gone;

    /* The route's. */
    GBytes *raw;
    cJSON *body;

    /* The main loop's. */
    GThread *thread;
    guint heartbeat, watch;
    gboolean begun, finished;

    GMutex lock; /* for the rest */
    GCond drained;
    GString *queued;
    gsize unsent; /* queued, or with libsoup */
    const char *type;
    guint status, flusher;
    gboolean whole; /* a file is all of it */
    gboolean returned;
};

cJSON *
kerf_exchange_body(KerfExchange *exchange)
{
    return exchange->body;
}

const char *
kerf_exchange_wildcard(const KerfExchange *exchange)
{
    return exchange->wildcard;
}

const char *
kerf_exchange_query(const KerfExchange *exchange, const char *name)
{
    return g_hash_table_lookup(exchange->query, name);
}

const char *
kerf_exchange_last_event(const KerfExchange *exchange)
{
    return exchange->last_event;
}

const char *
kerf_exchange_origin(const KerfExchange *exchange)
{
    return exchange->origin;
}

GCancellable *
kerf_exchange_gone(const KerfExchange *exchange)
{
    return exchange->gone;
}

static void
free_if_over(KerfExchange *exchange)
{
    if (!exchange->finished || exchange->thread != NULL)
        return;
    exchange->dispatch.done(exchange, exchange->dispatch.data);
    g_signal_handlers_disconnect_by_data(exchange->dispatch.message, exchange);
    g_object_unref(exchange->dispatch.message);
    g_object_unref(exchange->dispatch.socket);
    g_clear_handle_id(&exchange->watch, g_source_remove);
    g_free(exchange->wildcard);
    g_free(exchange->origin);
    g_free(exchange->last_event);
    g_hash_table_unref(exchange->query);
    g_object_unref(exchange->gone);
    g_string_free(exchange->queued, TRUE);
    g_mutex_clear(&exchange->lock);
    g_cond_clear(&exchange->drained);
    g_free(exchange);
}

static void
send_head(const KerfExchange *exchange, const char *type, guint status, gboolean whole)
{
    SoupServerMessage *message = exchange->dispatch.message;
    SoupMessageHeaders *headers = soup_server_message_get_response_headers(message);
    soup_server_message_set_status(message, status, NULL);
    soup_message_headers_replace(headers, "Content-Type", type);
    soup_message_headers_replace(headers, "Cache-Control", "no-store");
    soup_message_headers_replace(headers, "X-Content-Type-Options", "nosniff");
    soup_message_headers_replace(headers, "Referrer-Policy", "no-referrer");
    soup_message_headers_replace(headers, "Content-Security-Policy", POLICY);
    /* It would also cut the answer to these, without checking their bounds or their number. */
    soup_message_headers_remove(soup_server_message_get_request_headers(message), "Range");
    if (whole)
        return;
    gboolean knows_chunks = soup_server_message_get_http_version(message) != SOUP_HTTP_1_0;
    soup_message_headers_set_encoding(headers,
                                      knows_chunks ? SOUP_ENCODING_CHUNKED : SOUP_ENCODING_EOF);
    soup_message_body_set_accumulate(soup_server_message_get_response_body(message), FALSE);
}

static gboolean
flush(gpointer data)
{
    KerfExchange *exchange = data;
    g_mutex_lock(&exchange->lock);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(exchange->queued);
    exchange->queued = g_string_new(NULL);
    exchange->flusher = 0;
    gboolean returned = exchange->returned;
    const char *type = exchange->type;
    guint status = exchange->status;
    g_mutex_unlock(&exchange->lock);

    if (!exchange->finished) {
        SoupMessageBody *body = soup_server_message_get_response_body(exchange->dispatch.message);
        if (!exchange->begun)
            send_head(exchange, type, status, returned);
        exchange->begun = TRUE;
        if (g_bytes_get_size(bytes) > 0)
            soup_message_body_append_bytes(body, bytes);
        if (returned)
            soup_message_body_complete(body);
        soup_server_message_unpause(exchange->dispatch.message);
    }
    if (returned) {
        g_clear_handle_id(&exchange->heartbeat, g_source_remove);
        g_thread_join(g_steal_pointer(&exchange->thread));
        free_if_over(exchange);
    }
    return G_SOURCE_REMOVE;
}

/* With the lock held. `type` counts only if the answer has none yet. */
static void
queue(KerfExchange *exchange, const char *type, const char *bytes, gsize length)
{
    if (exchange->type == NULL)
        exchange->type = type;
    g_string_append_len(exchange->queued, bytes, (gssize)length);
    exchange->unsent += length;
    if (exchange->flusher == 0)
        exchange->flusher = g_idle_add_full(G_PRIORITY_DEFAULT, flush, exchange, NULL);
}

static gboolean
write_text(KerfExchange *exchange, const char *type, const char *text)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&exchange->lock);
    while (exchange->unsent > MOST_UNSENT && !g_cancellable_is_cancelled(exchange->gone))
        g_cond_wait(&exchange->drained, &exchange->lock);
    if (g_cancellable_is_cancelled(exchange->gone))
        return FALSE;
    queue(exchange, type, text, strlen(text));
    return TRUE;
}

/* Takes `value`. */
static char *
print_line(const char *member, cJSON *value)
{
    g_autoptr(cJSON) line = kerf_json_object(member, value, NULL);
    g_autofree char *text = kerf_json_print(line);
    return g_strconcat(text, "\n", NULL);
}

char *
kerf_exchange_refusal(const GError *error)
{
    return print_line("error", kerf_wire_error(error));
}

gboolean
kerf_exchange_tell(KerfExchange *exchange, cJSON *news)
{
    g_autofree char *line = print_line("news", news);
    return write_text(exchange, LINES_TYPE, line);
}

void
kerf_exchange_begin_events(KerfExchange *exchange)
{
    write_text(exchange, EVENTS_TYPE, "\n");
}

gboolean
kerf_exchange_send_event(KerfExchange *exchange, const char *id, const cJSON *event)
{
    g_autofree char *printed = kerf_json_print(event);
    g_autofree char *text = g_strconcat("id: ", id, "\ndata: ", printed, "\n\n", NULL);
    return write_text(exchange, EVENTS_TYPE, text);
}

cJSON *
kerf_exchange_send_file(KerfExchange *exchange, const char *type, GBytes *bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&exchange->lock);
    exchange->whole = TRUE;
    exchange->type = g_intern_string(type);
    g_string_append_len(exchange->queued, g_bytes_get_data(bytes, NULL),
                        (gssize)g_bytes_get_size(bytes));
    return cJSON_CreateObject();
}

static guint
status_for(const GError *error)
{
    static const guint statuses[] = {
        [KERF_ERROR_FAILED] = 500,    [KERF_ERROR_INVALID] = 400,  [KERF_ERROR_NOT_FOUND] = 404,
        [KERF_ERROR_DENIED] = 403,    [KERF_ERROR_CONFLICT] = 409, [KERF_ERROR_TOO_LARGE] = 413,
        [KERF_ERROR_CANCELLED] = 503, [KERF_ERROR_BUSY] = 503,     [KERF_ERROR_MISSPOKEN] = 500,
    };
    return error->domain == KERF_ERROR ? statuses[error->code] : 500;
}

static cJSON *
parse_body(GBytes *raw, GError **error)
{
    gsize length;
    const char *text = g_bytes_get_data(raw, &length);
    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) body =
        length > 0 ? kerf_json_parse(text, length, &fault) : cJSON_CreateObject();
    if (cJSON_IsObject(body))
        return g_steal_pointer(&body);
    kerf_fail(error, KERF_ERROR_INVALID, "The body must be a JSON object. %s",
              fault != NULL ? fault->message : "It is another value.");
    return NULL;
}

static gpointer
run_route(gpointer data)
{
    KerfExchange *exchange = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) body = exchange->body = parse_body(exchange->raw, &error);
    g_bytes_unref(exchange->raw);
    cJSON *result =
        body != NULL ? exchange->dispatch.route->handle(exchange->dispatch.state, exchange, &error)
                     : NULL;
    g_autofree char *line =
        result != NULL ? print_line("result", result) : kerf_exchange_refusal(error);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&exchange->lock);
    g_autofree char *ending = exchange->whole ? g_strdup("")
                              : g_strcmp0(exchange->type, EVENTS_TYPE) == 0
                                  ? g_strconcat("event: end\ndata: ", line, "\n", NULL)
                                  : g_steal_pointer(&line);
    if (exchange->type == NULL && error != NULL)
        exchange->status = status_for(error);
    exchange->returned = TRUE;
    queue(exchange, JSON_TYPE, ending, strlen(ending));
    return NULL;
}

static gboolean
beat(gpointer data)
{
    KerfExchange *exchange = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&exchange->lock);
    if (exchange->unsent == 0 && !exchange->whole && !exchange->dispatch.route->public)
        queue(exchange, LINES_TYPE, "\n", 1);
    return G_SOURCE_CONTINUE;
}

static void
on_wrote(SoupServerMessage *message G_GNUC_UNUSED, guint length, gpointer data)
{
    KerfExchange *exchange = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&exchange->lock);
    exchange->unsent -= MIN(length, exchange->unsent);
    g_cond_broadcast(&exchange->drained);
}

static void
on_gone(GCancellable *gone G_GNUC_UNUSED, gpointer exchange)
{
    on_wrote(NULL, 0, exchange);
}

static void
on_finished(SoupServerMessage *message G_GNUC_UNUSED, gpointer data)
{
    KerfExchange *exchange = data;
    exchange->finished = TRUE;
    g_clear_handle_id(&exchange->watch, g_source_remove);
    g_cancellable_cancel(exchange->gone);
    free_if_over(exchange);
}

/* libsoup does not look at the socket of a paused message. */
static gboolean
on_hang_up(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
    KerfExchange *exchange = data;
    exchange->watch = 0;
    g_cancellable_cancel(exchange->gone);
    return G_SOURCE_REMOVE;
}

KerfExchange *
kerf_exchange_start(const KerfDispatch *dispatch)
{
    SoupServerMessage *message = g_object_ref(dispatch->message);
    const char *query = g_uri_get_query(soup_server_message_get_uri(message));
    KerfExchange *exchange = g_new(KerfExchange, 1);
    *exchange = (KerfExchange){
        *dispatch,
        g_strdup(dispatch->wildcard),
        g_strdup(dispatch->origin),
        g_strdup(soup_message_headers_get_one(soup_server_message_get_request_headers(message),
                                              "Last-Event-ID")),
        soup_form_decode(query != NULL ? query : ""),
        g_cancellable_new(),
        soup_message_body_flatten(soup_server_message_get_request_body(message)),
        .queued = g_string_new(NULL),
        .status = SOUP_STATUS_OK,
    };
    soup_message_body_truncate(soup_server_message_get_request_body(message));
    g_mutex_init(&exchange->lock);
    g_cond_init(&exchange->drained);
    g_signal_connect(exchange->gone, "cancelled", G_CALLBACK(on_gone), exchange);
    g_signal_connect(message, "wrote-body-data", G_CALLBACK(on_wrote), exchange);
    g_signal_connect(message, "finished", G_CALLBACK(on_finished), exchange);
    exchange->watch = g_unix_fd_add(g_socket_get_fd(g_object_ref(dispatch->socket)), POLLRDHUP,
                                    on_hang_up, exchange);
    exchange->heartbeat = g_timeout_add_seconds(KERF_WIRE_HEARTBEAT_S, beat, exchange);
    soup_server_message_pause(message);
    exchange->thread = g_thread_new("kerf-route", run_route, exchange);
    return exchange;
}
