#include "provider/attempt.h"

#include "base/error.h"
#include "base/sse.h"
#include "base/text.h"

#include <string.h>

enum { MAX_ERROR_BODY = 64 << 10, MAX_SEQUELS = 16 };

/* A format may repeat the whole reply twice in a row as it ends. */
enum { MAX_IDLE_MB = 3 * KERF_REPLY_MAX_MB, SLICE = 64 << 10 };

typedef struct {
    const KerfWire *wire;
    const KerfReplyListener *listener;
    KerfReply *reply;
    gpointer reader;
    KerfSse *sse;
    GString *body; /* Kept until an event shows that it is a stream, whatever its Content-Type. */
    const GPtrArray *history;
    GHashTable *ids; /* NULL until a call is told of */
    gsize text_told, thinking_told, calls_told;
    gsize idle;   /* bytes received since the reply last grew */
    char *excess; /* how the server's JSON is past a limit */
    gboolean is_stream, is_stranger, is_garbled, is_too_large;
} Attempt;

static gboolean
is_success(int status)
{
    return status >= 200 && status < 300;
}

static gboolean
is_endless(const Attempt *attempt)
{
    return attempt->idle > (gsize)MAX_IDLE_MB << 20;
}

static gboolean
has_failed(const Attempt *attempt)
{
    return attempt->reply->error != NULL || attempt->is_garbled || attempt->is_too_large ||
           attempt->excess != NULL || is_endless(attempt);
}

static cJSON *
parse(Attempt *attempt, const char *text, gsize length)
{
    g_autoptr(GError) error = NULL;
    cJSON *value = kerf_json_parse(text, length, &error);
    if (g_error_matches(error, KERF_ERROR, KERF_ERROR_TOO_LARGE))
        attempt->excess = g_strdup(error->message);
    return value;
}

/* Returns FALSE if it is garbled. */
static gboolean
read_event(Attempt *attempt, const char *name, const char *data, gsize length)
{
    KerfReply *reply = attempt->reply;
    if (g_str_has_prefix(data, "[DONE]")) {
        reply->ended = TRUE;
        return TRUE;
    }
    g_autoptr(cJSON) event = parse(attempt, data, length);
    if (strcmp(name, "error") == 0)
        reply->error = event != NULL ? g_steal_pointer(&event) : kerf_json_string(data);
    else if (event == NULL) /* Anything but a keep-alive may have been a piece of the reply. */
        return length == 0 || (strcmp(name, "message") != 0 && *data != '{');
    else if (!kerf_reply_take_error(reply, event))
        attempt->wire->read_event(attempt->reader, event);
    return TRUE;
}

static void
on_event(const char *name, const char *data, gsize length, gpointer user_data)
{
    Attempt *attempt = user_data;
    if (attempt->wire->streams_lines && !attempt->is_stream && *data != '{')
        return;
    attempt->is_stream = TRUE;
    if (attempt->reply->ended || has_failed(attempt))
        return;
    attempt->is_garbled = !read_event(attempt, name, data, length);
    attempt->is_too_large = kerf_reply_is_too_large(attempt->reply);
}

static void
tell_calls(Attempt *attempt)
{
    const GPtrArray *calls = attempt->reply->calls;
    while (attempt->listener->call != NULL && attempt->calls_told < calls->len &&
           ((KerfReplyCall *)calls->pdata[attempt->calls_told])->whole) {
        if (attempt->ids == NULL)
            attempt->ids = kerf_reply_taken_ids(attempt->history);
        g_autoptr(cJSON) call =
            kerf_reply_describe_call(calls->pdata[attempt->calls_told++], attempt->ids);
        attempt->listener->call(call, attempt->listener->data);
    }
}

static void
tell_news(Attempt *attempt)
{
    const GString *text = attempt->reply->text, *thinking = attempt->reply->thinking;
    if (attempt->listener->delta == NULL ||
        (text->len == attempt->text_told && thinking->len == attempt->thinking_told))
        return;
    attempt->listener->delta(text->str + attempt->text_told, thinking->str + attempt->thinking_told,
                             attempt->listener->data);
    attempt->text_told = text->len;
    attempt->thinking_told = thinking->len;
}

/* In slices, since a fast server's bytes come many megabytes at once. */
static void
feed(Attempt *attempt, const char *bytes, gsize length)
{
    for (gsize at = 0; at < length && !has_failed(attempt); at += SLICE) {
        gsize size = attempt->reply->size, count = MIN(length - at, SLICE);
        if (!kerf_sse_feed(attempt->sse, bytes + at, count))
            attempt->is_too_large = TRUE;
        attempt->idle = attempt->reply->size > size ? 0 : attempt->idle + count;
    }
}

static KerfHttpWish
receive(int status, const char *bytes, gsize length, gpointer data)
{
    Attempt *attempt = data;
    if (!is_success(status)) {
        g_string_append_len(attempt->body, bytes, MIN(length, MAX_ERROR_BODY - attempt->body->len));
        return attempt->body->len < MAX_ERROR_BODY ? KERF_HTTP_MORE : KERF_HTTP_HANG_UP;
    }
    feed(attempt, bytes, length);
    if (!attempt->is_stream) {
        g_string_append_len(attempt->body, bytes, length);
        attempt->is_too_large |= attempt->body->len > KERF_REPLY_MAX_SIZE;
    }
    if (attempt->is_too_large)
        return KERF_HTTP_HANG_UP;
    tell_news(attempt);
    if (has_failed(attempt))
        return KERF_HTTP_HANG_UP;
    if (attempt->reply->stop == NULL)
        tell_calls(attempt);
    return attempt->reply->ended ? KERF_HTTP_ENOUGH : KERF_HTTP_MORE;
}

static void
read_unstreamed(Attempt *attempt)
{
    GString *body = attempt->body;
    g_string_erase(body, 0, kerf_text_bom_length(body->str, body->len));
    /* Blank lines and comments are a stream that ended before its first event. */
    char first = body->str[strspn(body->str, " \t\r\n")];
    if (first == '\0' || first == ':')
        return;
    g_autoptr(cJSON) value = parse(attempt, body->str, body->len);
    if (kerf_reply_take_error(attempt->reply, value))
        return;
    attempt->is_stranger = value == NULL || attempt->wire->read_unstreamed == NULL ||
                           !attempt->wire->read_unstreamed(attempt->reader, value);
    attempt->is_too_large = kerf_reply_is_too_large(attempt->reply);
}

static void
read_rest(Attempt *attempt)
{
    kerf_sse_finish(attempt->sse);
    attempt->is_garbled = FALSE; /* The stream was cut inside its last event. */
    if (!attempt->is_stream)
        read_unstreamed(attempt);
    if (!attempt->is_too_large)
        tell_news(attempt);
}

/* NULL if the reply is good. After its stop reason, a stream that breaks costs only the usage. */
static KerfFailure *
judge(const Attempt *attempt, const KerfEndpoint *endpoint, const KerfHttpResponse *response)
{
    if (response->status >= 300)
        return kerf_failure_from_status(endpoint, response, attempt->body->str);
    if (attempt->is_too_large) {
        return kerf_failure_new(FALSE, "set MODEL_MAX_OUTPUT to end replies sooner",
                                "The model's reply is over the limit of %d MB or %d tool calls",
                                KERF_REPLY_MAX_MB, KERF_REPLY_MAX_CALLS);
    }
    if (attempt->reply->error != NULL)
        return kerf_failure_from_reply(endpoint, attempt->reply->error);
    if (attempt->reply->stop != NULL)
        return NULL;
    if (attempt->excess != NULL)
        return kerf_failure_new(FALSE, "check the server and BASE_URL", "The server sent %s",
                                attempt->excess);
    if (is_endless(attempt)) {
        return kerf_failure_new(FALSE, "check the server and BASE_URL",
                                "The server streamed over %d MB that added nothing to the reply",
                                MAX_IDLE_MB);
    }
    if (attempt->is_stranger)
        return kerf_failure_from_stranger(endpoint, attempt->body->str);
    if (attempt->is_garbled) {
        return kerf_failure_new(TRUE, "check the server and BASE_URL",
                                "The server streamed something that is not valid JSON");
    }
    return kerf_failure_from_transfer(endpoint, response);
}

static GStrv
list_headers(const KerfWire *wire, const KerfEndpoint *endpoint)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_strv_builder_add(lines, "Content-Type: application/json");
    g_strv_builder_add(lines, wire->streams_lines ? "Accept: application/x-ndjson, application/json"
                                                  : "Accept: text/event-stream, application/json");
    g_strv_builder_addv(lines, (const char **)endpoint->headers);
    return g_strv_builder_end(lines);
}

/* One request. NULL if the reply is good so far. */
static KerfFailure *
exchange(Attempt *attempt, const KerfEndpoint *endpoint, const char *body,
         GCancellable *cancellable)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    g_autoptr(KerfSse) sse = kerf_sse_new(KERF_REPLY_MAX_SIZE, on_event, attempt);
    if (attempt->wire->streams_lines)
        kerf_sse_take_lines(sse);
    attempt->sse = sse;
    attempt->body = kept;
    attempt->is_stream = attempt->reply->ended = FALSE;
    attempt->reply->stop = NULL;

    g_auto(GStrv) headers = list_headers(attempt->wire, endpoint);
    KerfHttpRequest request = {
        .url = endpoint->url,
        .headers = (const char *const *)headers,
        .body = body,
        .idle_timeout_us = endpoint->idle_timeout_us,
        .receive = receive,
        .data = attempt,
    };
    g_autoptr(KerfHttpResponse) response = kerf_http_send(&request, cancellable);
    if (response->end == KERF_HTTP_FINISHED && is_success(response->status) && !has_failed(attempt))
        read_rest(attempt);
    return judge(attempt, endpoint, response);
}

/* Both are objects with members. Takes `members`. */
static char *
add_members(const char *body, cJSON *members)
{
    g_autofree char *printed = kerf_json_print(members);
    cJSON_Delete(members);
    printed[strlen(printed) - 1] = ',';
    return g_strconcat(printed, body + 1, NULL);
}

KerfReply *
kerf_attempt(const KerfWire *wire, const KerfEndpoint *endpoint, const char *body,
             const GPtrArray *history, const KerfReplyListener *listener, GCancellable *cancellable,
             KerfFailure **failure)
{
    g_autoptr(KerfReply) reply = kerf_reply_new();
    gpointer reader = wire->open_reader != NULL ? wire->open_reader(reply) : reply;
    Attempt attempt = { wire, listener, reply, reader, .history = history };
    *failure = exchange(&attempt, endpoint, body, cancellable);
    for (int count = 0; *failure == NULL && reply->sequel != NULL && count < MAX_SEQUELS; count++) {
        g_autofree char *again = add_members(body, g_steal_pointer(&reply->sequel));
        *failure = exchange(&attempt, endpoint, again, cancellable);
    }
    if (wire->close_reader != NULL)
        wire->close_reader(reader);
    g_free(attempt.excess);
    g_clear_pointer(&attempt.ids, g_hash_table_unref);
    if (wire->hides_cuts && endpoint->max_output > 0 && g_strcmp0(reply->stop, "end") == 0 &&
        kerf_json_get_int(reply->usage, "output", 0) == endpoint->max_output)
        reply->stop = "length";
    return *failure == NULL ? g_steal_pointer(&reply) : NULL;
}
