#include "provider/gemini/reader.h"

#include "provider/pieces.h"

#include <string.h>

typedef struct {
    KerfReply *reply;
    gsize text_kept; /* how much of the text is among the pieces */
    gboolean is_signed;
    gint64 earlier_output; /* of the requests that this one continues */
} Reader;

gpointer
kerf_gemini_open_reader(KerfReply *reply)
{
    Reader *reader = g_new0(Reader, 1);
    reader->reply = reply;
    return reader;
}

/* Unsigned text may be joined into one part. Signed parts may not. */
static void
keep_text(Reader *reader)
{
    const GString *text = reader->reply->text;
    if (text->len > reader->text_kept) {
        kerf_pieces_add(
            reader->reply,
            kerf_json_object("text", kerf_json_string(text->str + reader->text_kept), NULL));
    }
    reader->text_kept = text->len;
}

static void
read_call(KerfReply *reply, const cJSON *part, const cJSON *function)
{
    KerfReplyCall *call = kerf_reply_start_call(reply, kerf_json_get_string(function, "id", NULL),
                                                kerf_json_get_string(function, "name", ""));
    if (call->id != NULL)
        call->opaque = kerf_json_pick(function, "id", NULL);
    kerf_reply_end_call(reply, call, kerf_json_get(function, "args"));
    kerf_pieces_add_call(reply, kerf_json_pick(part, "thoughtSignature", NULL));
}

static void
read_part(Reader *reader, const cJSON *part)
{
    KerfReply *reply = reader->reply;
    const cJSON *function = kerf_json_get(part, "functionCall");
    gboolean is_signed = *kerf_json_get_string(part, "thoughtSignature", "") != '\0';
    reader->is_signed |= is_signed;
    if (is_signed || cJSON_IsObject(function))
        keep_text(reader);
    if (cJSON_IsObject(function)) {
        read_call(reply, part, function);
        return;
    }
    kerf_reply_append(reply,
                      kerf_json_get_bool(part, "thought", FALSE) ? reply->thinking : reply->text,
                      kerf_json_get_string(part, "text", ""));
    if (is_signed) {
        kerf_pieces_add(reply, kerf_json_copy(part));
        reader->text_kept = reply->text->len;
    }
}

static void
read_finish(KerfReply *reply, const char *reason)
{
    static const char *const refusals[] = {
        "SAFETY", "RECITATION",   "LANGUAGE",   "BLOCKLIST", "PROHIBITED_CONTENT",
        "SPII",   "IMAGE_SAFETY", "ESCALATION", NULL,
    };
    if (strcmp(reason, "MAX_TOKENS") == 0 || strcmp(reason, "CONTINUATION") == 0)
        reply->stop = "length";
    else if (g_strv_contains(refusals, reason))
        reply->stop = "refusal";
    else if (strcmp(reason, "MISSING_THOUGHT_SIGNATURE") == 0)
        reply->error =
            kerf_json_object("code", kerf_json_int(400), "message", kerf_json_string(reason), NULL);
    else if (g_str_has_prefix(reason, "MALFORMED_") || strcmp(reason, "UNEXPECTED_TOOL_CALL") == 0)
        reply->error = kerf_json_string(reason);
    else if (*reason != '\0' && strcmp(reason, "FINISH_REASON_UNSPECIFIED") != 0)
        reply->stop = "end";
}

static void
read_usage(const Reader *reader, const cJSON *given)
{
    KerfUsage usage = {
        .input = kerf_json_get_int(given, "promptTokenCount", -1),
        .output = reader->earlier_output + kerf_json_get_int(given, "candidatesTokenCount", 0) +
                  kerf_json_get_int(given, "thoughtsTokenCount", 0),
        .cache_read = kerf_json_get_int(given, "cachedContentTokenCount", 0),
    };
    kerf_reply_set_usage(reader->reply, usage, given);
}

void
kerf_gemini_read_event(gpointer data, const cJSON *event)
{
    Reader *reader = data;
    const cJSON *candidate = kerf_json_first(kerf_json_get(event, "candidates"));
    KERF_JSON_FOREACH(part, kerf_json_get(kerf_json_get(candidate, "content"), "parts")) {
        if (!kerf_reply_is_too_large(reader->reply))
            read_part(reader, part);
    }
    read_usage(reader, kerf_json_get(event, "usageMetadata"));
    const char *reason = kerf_json_get_string(candidate, "finishReason", "");
    if (strcmp(reason, "CONTINUATION") == 0 &&
        kerf_json_get(candidate, "continuationToken") != NULL) {
        cJSON_Delete(reader->reply->sequel);
        reader->reply->sequel = kerf_json_pick(candidate, "continuationToken", NULL);
        reader->earlier_output = kerf_json_get_int(reader->reply->usage, "output", 0);
    }
    read_finish(reader->reply, reason);
    if (*kerf_json_get_string(kerf_json_get(event, "promptFeedback"), "blockReason", "") != '\0')
        reader->reply->stop = "refusal";
}

/* A proxy that drops "alt=sse" gets the events as one array. */
gboolean
kerf_gemini_read_unstreamed(gpointer data, const cJSON *body)
{
    KerfReply *reply = ((Reader *)data)->reply;
    const cJSON *event = cJSON_IsArray(body) ? kerf_json_first(body) : body;
    for (; event != NULL && reply->error == NULL; event = event->next) {
        if (!kerf_reply_take_error(reply, event))
            kerf_gemini_read_event(data, event);
    }
    return reply->stop != NULL || reply->error != NULL;
}

void
kerf_gemini_close_reader(gpointer data)
{
    Reader *reader = data;
    if (reader->is_signed)
        keep_text(reader);
    else
        kerf_pieces_clear(reader->reply);
    g_free(reader);
}
