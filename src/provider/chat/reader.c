#include "provider/chat/reader.h"

#include "provider/chat/calls.h"

#include <string.h>

typedef struct {
    KerfReply *reply;
    KerfChatCalls *calls;
    gboolean refused;
    /* The latest of OpenRouter's reasoning_details, whose text comes in pieces. */
    cJSON *detail;
    GString *detail_text;
} Reader;

gpointer
kerf_chat_open_reader(KerfReply *reply)
{
    Reader *reader = g_new0(Reader, 1);
    reader->reply = reply;
    reader->calls = kerf_chat_calls_new(reply);
    reader->detail_text = g_string_new(NULL);
    return reader;
}

static const char *
detail_text_field(const cJSON *detail)
{
    return kerf_json_has_type(detail, "reasoning.summary") ? "summary" : "text";
}

static void
store_detail(Reader *reader)
{
    if (reader->detail == NULL)
        return;
    if (reader->detail_text->len > 0) {
        kerf_json_set(reader->detail, detail_text_field(reader->detail),
                      kerf_json_string(reader->detail_text->str));
    }
    g_string_truncate(reader->detail_text, 0);
    cJSON *details = kerf_json_get(reader->reply->opaque, "reasoning_details");
    if (details == NULL)
        details = cJSON_AddArrayToObject(reader->reply->opaque, "reasoning_details");
    cJSON_AddItemToArray(details, g_steal_pointer(&reader->detail));
}

static gboolean
continues_detail(const cJSON *latest, const cJSON *piece)
{
    const char *type = kerf_json_get_string(piece, "type", "");
    return (strcmp(type, "reasoning.text") == 0 || strcmp(type, "reasoning.summary") == 0) &&
           kerf_json_has_type(latest, type) &&
           *kerf_json_get_string(latest, "signature", "") == '\0' &&
           kerf_json_get_int(latest, "index", 0) == kerf_json_get_int(piece, "index", 0);
}

static void
read_detail(Reader *reader, const cJSON *piece)
{
    const char *signature = kerf_json_get_string(piece, "signature", "");
    if (!continues_detail(reader->detail, piece)) {
        store_detail(reader);
        g_autofree char *printed = kerf_json_print(piece);
        reader->reply->size += sizeof(cJSON) + strlen(printed);
        reader->detail = kerf_json_copy(piece);
    } else if (*signature != '\0') {
        reader->reply->size += strlen(signature);
        kerf_json_set(reader->detail, "signature", kerf_json_string(signature));
    }
    kerf_reply_append(reader->reply, reader->detail_text,
                      kerf_json_get_string(piece, detail_text_field(piece), ""));
}

static void
read_reasoning(Reader *reader, const cJSON *delta)
{
    static const char *const fields[] = { "reasoning_content", "reasoning", "reasoning_text" };
    KerfReply *reply = reader->reply;
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        const char *text = kerf_json_get_string(delta, fields[i], "");
        if (*text == '\0')
            continue;
        if (reply->thinking->len == 0)
            kerf_json_set(reply->opaque, "reasoning_field", kerf_json_string(fields[i]));
        kerf_reply_append(reply, reply->thinking, text);
        break;
    }
    KERF_JSON_FOREACH(piece, kerf_json_get(delta, "reasoning_details")) {
        if (!kerf_reply_is_too_large(reply))
            read_detail(reader, piece);
    }
}

/* Content is a string, or for Mistral a list of text and thinking parts. */
static void
read_content(KerfReply *reply, const cJSON *delta)
{
    kerf_reply_append(reply, reply->text, kerf_json_get_string(delta, "content", ""));
    KERF_JSON_FOREACH(part, kerf_json_get(delta, "content")) {
        kerf_reply_append(reply, reply->text, kerf_json_get_string(part, "text", ""));
        if (kerf_json_has_type(part, "thinking") && reply->thinking->len == 0)
            kerf_json_set(reply->opaque, "reasoning_field", kerf_json_string("content"));
        KERF_JSON_FOREACH(thought, kerf_json_get(part, "thinking"))
            kerf_reply_append(reply, reply->thinking, kerf_json_get_string(thought, "text", ""));
    }
}

static void
read_delta(Reader *reader, const cJSON *delta, gboolean is_whole)
{
    read_reasoning(reader, delta);
    read_content(reader->reply, delta);
    const char *refusal = kerf_json_get_string(delta, "refusal", "");
    reader->refused |= *refusal != '\0';
    kerf_reply_append(reader->reply, reader->reply->text, refusal);
    KERF_JSON_FOREACH(fragment, kerf_json_get(delta, "tool_calls")) {
        if (kerf_reply_is_too_large(reader->reply))
            return;
        kerf_chat_calls_add(reader->calls, fragment, is_whole);
    }
}

static void
read_finish(Reader *reader, const char *reason)
{
    static const char *const limits[] = { "length", "model_length", "max_tokens", NULL };
    KerfReply *reply = reader->reply;
    if (strcmp(reason, "error") == 0)
        reply->error = kerf_json_string("the reply ended with an error");
    else if (g_strv_contains(limits, reason))
        reply->stop = "length";
    else if (strcmp(reason, "content_filter") == 0)
        reply->stop = "refusal";
    else if (*reason != '\0' && reply->stop == NULL)
        reply->stop = reader->refused ? "refusal" : "end";
}

static void
read_usage(KerfReply *reply, const cJSON *given)
{
    const cJSON *details = kerf_json_get(given, "prompt_tokens_details");
    KerfUsage usage = {
        .input = kerf_json_get_int(given, "prompt_tokens", -1),
        .output = kerf_json_get_int(given, "completion_tokens", 0),
        .cache_read = kerf_json_get_int(details, "cached_tokens",
                                        kerf_json_get_int(given, "prompt_cache_hit_tokens", 0)),
        .cache_write = kerf_json_get_int(details, "cache_write_tokens", 0),
    };
    kerf_reply_set_usage(reply, usage, given);
}

/* An unstreamed answer is like one chunk, with a "message" in place of the "delta". */
static void
read_chunk(Reader *reader, const cJSON *chunk, gboolean is_whole)
{
    KerfReply *reply = reader->reply;
    const cJSON *choice = kerf_json_first(kerf_json_get(chunk, "choices"));
    if (kerf_reply_take_error(reply, choice))
        return;
    read_delta(reader, kerf_json_get(choice, is_whole ? "message" : "delta"), is_whole);
    read_finish(reader, kerf_json_get_string(choice, "finish_reason", is_whole ? "stop" : ""));
    read_usage(reply, kerf_json_get(kerf_json_get(chunk, "x_groq"), "usage"));
    read_usage(reply, kerf_json_get(chunk, "usage"));
}

void
kerf_chat_read_event(gpointer reader, const cJSON *event)
{
    read_chunk(reader, event, FALSE);
}

gboolean
kerf_chat_read_unstreamed(gpointer data, const cJSON *body)
{
    Reader *reader = data;
    const cJSON *choice = kerf_json_first(kerf_json_get(body, "choices"));
    if (!cJSON_IsObject(kerf_json_get(choice, "message")))
        return FALSE;
    read_chunk(reader, body, TRUE);
    return TRUE;
}

void
kerf_chat_close_reader(gpointer data)
{
    Reader *reader = data;
    store_detail(reader);
    g_string_free(reader->detail_text, TRUE);
    kerf_chat_calls_free(reader->calls);
    g_free(reader);
}
