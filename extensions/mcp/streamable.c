/* streamable.c: Streamable HTTP, where each message is a POST that brings its own reply. */
#include "base/error.h"
#include "transport.h"
#include <kerf/work.h>

enum {
    RETRY_MS = 1000,
    SHORTEST_RETRY_MS = 100,
    STEADY_MS = 10 * 1000,
    MOST_FAILURES = 5,
    PARTING_MS = 2000
};

/* One stream of the server's, over as many requests as it takes. */
typedef struct {
    KerfCall *call;
    const McpOutgoing *message;
    gboolean listens;
    KerfSse *events; /* NULL unless the latest answer is an event stream */
    GString *body;   /* otherwise */
    gboolean too_large;
    char *last_id;
    gint64 retry_ms;
} Stream;

static void
clear_stream(Stream *stream)
{
    g_clear_pointer(&stream->events, kerf_sse_free);
    g_string_free(stream->body, TRUE);
    g_free(stream->last_id);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stream, clear_stream)

static void
take_event(const char *name G_GNUC_UNUSED, const char *text, gsize length, gpointer data)
{
    const Stream *stream = data;
    mcp_link_receive(stream->message->link, stream->call, stream->listens ? 0 : stream->message->id,
                     text, length);
}

static void
take_head(Stream *stream, int status, const cJSON *headers)
{
    McpLink *link = stream->message->link;
    if (status / 100 == 2 && mcp_link_version(link) == NULL)
        mcp_link_set_handle(link, kerf_json_get_string(headers, "mcp-session-id", NULL));
    if (status == 200 &&
        strcasestr(kerf_json_get_string(headers, "content-type", ""), "text/event-stream") != NULL)
        stream->events = kerf_sse_new(MCP_LARGEST, take_event, stream);
    if (stream->listens)
        mcp_link_settle(link, stream->message->id, cJSON_CreateObject(), NULL);
}

static gboolean
take_bytes(int status, const cJSON *headers, const char *bytes, gsize length, gpointer data)
{
    Stream *stream = data;
    if (length == 0 && stream->events == NULL)
        take_head(stream, status, headers);
    stream->too_large =
        stream->events != NULL
            ? !kerf_sse_feed(stream->events, bytes, length)
            : g_string_append_len(stream->body, bytes, (gssize)length)->len > MCP_LARGEST;
    /* A server may leave the stream open after its reply. */
    return !stream->too_large &&
           (stream->events == NULL || stream->listens ||
            (stream->message->is_request &&
             mcp_link_is_awaited(stream->message->link, stream->message->id)));
}

/* `value` may be NULL. */
static void
add_header(GStrvBuilder *headers, const char *name, const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    if (value != NULL)
        g_strv_builder_add(headers, line);
}

static GStrvBuilder *
begin_headers(McpLink *link)
{
    GStrvBuilder *headers = g_strv_builder_new();
    add_header(headers, "MCP-Protocol-Version", mcp_link_version(link));
    add_header(headers, "Mcp-Session-Id", mcp_link_handle(link));
    return headers;
}

/* A POST of `body`, or without one a GET. Returns the status, or 0. */
static int
fetch(Stream *stream, const char *body, GError **error)
{
    const McpOutgoing *message = stream->message;
    g_autoptr(GStrvBuilder) builder = begin_headers(message->link);
    add_header(builder, "Accept",
               body != NULL ? "application/json, text/event-stream" : "text/event-stream");
    add_header(builder, body != NULL ? "Content-Type" : "Last-Event-ID",
               body != NULL ? "application/json" : stream->last_id);
    if (message->headers != NULL)
        g_strv_builder_addv(builder, (const char **)message->headers);
    g_auto(GStrv) headers = g_strv_builder_end(builder);

    g_clear_pointer(&stream->events, kerf_sse_free);
    g_string_truncate(stream->body, 0);
    const McpOwner *owner = message->link->owner;
    McpHttpRequest request = { body != NULL ? "POST" : "GET",
                               NULL,
                               (const char *const *)headers,
                               body,
                               message->id != 0 ? 0 : owner->setup->connect_ms,
                               message->may_sign_in,
                               take_bytes,
                               stream };
    int status = mcp_http_send(owner->http, stream->call, &request, error);
    if (status != 0 && stream->too_large)
        return mcp_fail_too_large(error);
    if (stream->events == NULL || stream->too_large)
        return status;
    if (kerf_sse_last_id(stream->events) != NULL) {
        g_free(stream->last_id);
        stream->last_id = g_strdup(kerf_sse_last_id(stream->events));
    }
    stream->retry_ms = kerf_sse_retry_ms(stream->events, stream->retry_ms);
    /* Only now: a last event that lacks its blank line may be cut short, and must be sent again. */
    if (status != 0)
        kerf_sse_finish(stream->events);
    return status;
}

static gboolean
pause_for(const Stream *stream, int doublings)
{
    kerf_flag_await(-1, stream->call,
                    kerf_deadline_in(MAX(stream->retry_ms, SHORTEST_RETRY_MS) << doublings));
    return !kerf_call_cancelled(stream->call);
}

/* The protocol says 404, and the SDK's examples answer 400. */
static gboolean
has_expired(const Stream *stream, int status)
{
    return mcp_link_handle(stream->message->link) != NULL &&
           (status == 404 || (status == 400 && strcasestr(stream->body->str, "session") != NULL));
}

static gboolean
is_resumable(const Stream *stream)
{
    const McpOutgoing *message = stream->message;
    return stream->events != NULL && stream->last_id != NULL && !stream->too_large &&
           !mcp_link_is_modern(message->link) && mcp_link_is_awaited(message->link, message->id);
}

static gboolean
post_message(KerfCall *call, const McpOutgoing *message, GError **error)
{
    McpLink *link = message->link;
    g_auto(Stream) stream = { call, message, .body = g_string_new(NULL), .retry_ms = RETRY_MS };
    int status = fetch(&stream, message->body, error);
    if (has_expired(&stream, status)) {
        g_set_error(error, MCP_ERROR, MCP_ERROR_EXPIRED, "It has ended the session.");
        return FALSE;
    }
    while (message->is_request && is_resumable(&stream) && pause_for(&stream, 0)) {
        g_clear_error(error);
        status = fetch(&stream, NULL, error);
    }
    if (status == 0)
        return FALSE;
    if (message->is_request)
        mcp_link_receive(link, call, message->id, stream.body->str, stream.body->len);
    if (status / 100 != 2)
        return mcp_fail_status(error, status);
    return !message->is_request || !mcp_link_is_awaited(link, message->id) ||
           kerf_fail(error, KERF_ERROR_FAILED, "Its answer held no reply.");
}

/* A server need not offer this stream. One that keeps ending it is left in peace. */
static gboolean
listen_for_news(KerfCall *call, const McpOutgoing *opening, GError **error G_GNUC_UNUSED)
{
    g_auto(Stream) stream = { call, opening, TRUE, .body = g_string_new(NULL),
                              .retry_ms = RETRY_MS };
    int failures = 0;
    do {
        gint64 steady = kerf_deadline_in(STEADY_MS);
        if (fetch(&stream, opening->body, NULL) != 0 && stream.events == NULL)
            break;
        failures = kerf_deadline_in(0) >= steady ? 0 : failures + 1;
    } while (failures <= MOST_FAILURES && !stream.too_large &&
             pause_for(&stream, MAX(failures - 1, 0)));
    return TRUE;
}

static void
end_session(KerfCall *call, McpLink *link)
{
    g_autoptr(GStrvBuilder) builder = begin_headers(link);
    g_auto(GStrv) headers = g_strv_builder_end(builder);
    McpHttpRequest request = { "DELETE", .headers = (const char *const *)headers,
                               .idle_timeout_ms = PARTING_MS };
    if (mcp_link_handle(link) != NULL)
        mcp_http_send(link->owner->http, call, &request, NULL);
}

const McpTransport mcp_streamable = { "http", TRUE, listen_for_news, post_message, end_session };
