#include "provider/responses/reader.h"

#include "provider/pieces.h"

#include <string.h>

typedef struct {
    KerfReply *reply;
    gboolean has_items, refused;
    gboolean streams_text, streams_thinking; /* If not, the words are only in the items. */
    gboolean needs_items;                    /* The text and calls do not say it all. */
    gboolean lost_reasoning;
} Reader;

gpointer
kerf_responses_open_reader(KerfReply *reply)
{
    Reader *reader = g_new0(Reader, 1);
    reader->reply = reply;
    return reader;
}

static void
read_reasoning(Reader *reader, const cJSON *item)
{
    KerfReply *reply = reader->reply;
    const cJSON *content = kerf_json_get(item, "content"),
                *summary = kerf_json_get(item, "summary");
    gboolean has_content = kerf_json_first(content) != NULL;
    KERF_JSON_FOREACH(part, reader->streams_thinking ? NULL : has_content ? content : summary) {
        kerf_reply_break(reply, reply->thinking);
        kerf_reply_append(reply, reply->thinking, kerf_json_get_string(part, "text", ""));
    }
    reader->needs_items = TRUE;
    /* With neither, the server would look for an item that it was told not to store. */
    reader->lost_reasoning |=
        !has_content && *kerf_json_get_string(item, "encrypted_content", "") == '\0';
    cJSON *piece = kerf_json_pick(item, "type", "id", "summary", "encrypted_content", NULL);
    kerf_json_set(piece, "content", has_content ? kerf_json_copy(content) : NULL);
    kerf_pieces_add(reply, piece);
}

static void
read_message(Reader *reader, const cJSON *item)
{
    cJSON *piece = kerf_json_pick(item, "type", "id", "role", "status", "phase", NULL);
    reader->needs_items |= cJSON_IsString(kerf_json_get(item, "phase"));
    cJSON *content = cJSON_AddArrayToObject(piece, "content");
    if (!reader->streams_text)
        kerf_reply_break(reader->reply, reader->reply->text);
    KERF_JSON_FOREACH(part, kerf_json_get(item, "content")) {
        gboolean is_refusal = kerf_json_has_type(part, "refusal");
        reader->refused |= is_refusal;
        const char *text = kerf_json_get_string(part, is_refusal ? "refusal" : "text", "");
        if (!reader->streams_text)
            kerf_reply_append(reader->reply, reader->reply->text, text);
        cJSON_AddItemToArray(content, kerf_json_typed("output_text", "text", kerf_json_string(text),
                                                      "annotations", cJSON_CreateArray(), NULL));
    }
    kerf_pieces_add(reader->reply, piece);
}

static void
read_call(KerfReply *reply, const cJSON *item)
{
    KerfReplyCall *call = kerf_reply_start_call(reply, kerf_json_get_string(item, "call_id", NULL),
                                                kerf_json_get_string(item, "name", ""));
    kerf_reply_append(reply, call->arguments, kerf_json_get_string(item, "arguments", ""));
    kerf_reply_end_call(reply, call, NULL);
    kerf_pieces_add_call(reply, kerf_json_pick(item, "id", NULL));
}

static void
read_item(Reader *reader, const cJSON *item)
{
    reader->has_items = TRUE;
    if (kerf_json_has_type(item, "reasoning"))
        read_reasoning(reader, item);
    else if (kerf_json_has_type(item, "message"))
        read_message(reader, item);
    else if (kerf_json_has_type(item, "function_call"))
        read_call(reader->reply, item);
}

static void
read_usage(KerfReply *reply, const cJSON *given)
{
    const cJSON *details = kerf_json_get(given, "input_tokens_details");
    KerfUsage usage = {
        .input = kerf_json_get_int(given, "input_tokens", -1),
        .output = kerf_json_get_int(given, "output_tokens", 0),
        .cache_read = kerf_json_get_int(details, "cached_tokens", 0),
        .cache_write = kerf_json_get_int(details, "cache_write_tokens", 0),
    };
    kerf_reply_set_usage(reply, usage, given);
}

static void
read_end(Reader *reader, const cJSON *response, const char *status)
{
    KerfReply *reply = reader->reply;
    reply->ended = TRUE;
    if (kerf_reply_take_error(reply, response))
        return;
    const cJSON *unread = reader->has_items ? NULL : kerf_json_get(response, "output");
    KERF_JSON_FOREACH(item, unread) {
        if (!kerf_reply_is_too_large(reply))
            read_item(reader, item);
    }
    read_usage(reply, kerf_json_get(response, "usage"));
    const char *reason =
        kerf_json_get_string(kerf_json_get(response, "incomplete_details"), "reason", "");
    if (reader->refused || strcmp(reason, "content_filter") == 0)
        reply->stop = "refusal";
    else if (strcmp(status, "incomplete") == 0)
        reply->stop = "length";
    else if (strcmp(status, "completed") == 0)
        reply->stop = "end";
    else
        reply->error = kerf_json_string("the reply ended with an error");
}

void
kerf_responses_read_event(gpointer data, const cJSON *event)
{
    static const char *const ends[] = { "completed", "incomplete", "failed", NULL };
    Reader *reader = data;
    KerfReply *reply = reader->reply;
    const char *type = kerf_json_get_string(event, "type", "");
    if (!g_str_has_prefix(type, "response."))
        return;
    type += strlen("response.");
    const char *delta = kerf_json_get_string(event, "delta", "");
    const cJSON *item = kerf_json_get(event, "item"), *response = kerf_json_get(event, "response");
    gboolean is_added = strcmp(type, "output_item.added") == 0;

    if (strcmp(type, "output_text.delta") == 0 || strcmp(type, "refusal.delta") == 0) {
        reader->streams_text = TRUE;
        kerf_reply_append(reply, reply->text, delta);
    } else if (g_str_has_prefix(type, "reasoning") && g_str_has_suffix(type, ".delta")) {
        reader->streams_thinking = TRUE;
        kerf_reply_append(reply, reply->thinking, delta);
    } else if (strcmp(type, "reasoning_summary_part.added") == 0) {
        kerf_reply_break(reply, reply->thinking);
    } else if (is_added && kerf_json_has_type(item, "message")) {
        kerf_reply_break(reply, reply->text);
    } else if (strcmp(type, "output_item.done") == 0) {
        read_item(reader, item);
    } else if (g_strv_contains(ends, type)) {
        read_end(reader, response, kerf_json_get_string(response, "status", type));
    } else {
        reply->size += strlen(delta); /* Arguments are taken from their item, but must end. */
    }
}

gboolean
kerf_responses_read_unstreamed(gpointer data, const cJSON *body)
{
    if (!cJSON_IsArray(kerf_json_get(body, "output")))
        return FALSE;
    read_end(data, body, kerf_json_get_string(body, "status", "completed"));
    return TRUE;
}

void
kerf_responses_close_reader(gpointer data)
{
    Reader *reader = data;
    if (reader->lost_reasoning || !reader->needs_items)
        kerf_pieces_clear(reader->reply);
    g_free(reader);
}
