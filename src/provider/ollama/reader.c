#include "provider/ollama/reader.h"

#include <string.h>

static void
read_call(KerfReply *reply, const cJSON *item)
{
    const cJSON *function = kerf_json_get(item, "function");
    KerfReplyCall *call = kerf_reply_start_call(reply, kerf_json_get_string(item, "id", NULL),
                                                kerf_json_get_string(function, "name", ""));
    kerf_reply_end_call(reply, call, kerf_json_get(function, "arguments"));
}

void
kerf_ollama_read_event(gpointer data, const cJSON *event)
{
    KerfReply *reply = data;
    const cJSON *message = kerf_json_get(event, "message");
    kerf_reply_append(reply, reply->thinking, kerf_json_get_string(message, "thinking", ""));
    kerf_reply_append(reply, reply->text, kerf_json_get_string(message, "content", ""));
    KERF_JSON_FOREACH(item, kerf_json_get(message, "tool_calls")) {
        if (!kerf_reply_is_too_large(reply))
            read_call(reply, item);
    }
    if (!kerf_json_get_bool(event, "done", FALSE))
        return;

    KerfUsage usage = {
        .input = kerf_json_get_int(event, "prompt_eval_count", -1),
        .output = kerf_json_get_int(event, "eval_count", 0),
        .cache_read = kerf_json_get_int(event, "prompt_eval_cached_count", 0),
    };
    kerf_reply_set_usage(reply, usage, NULL);
    gboolean is_cut = strcmp(kerf_json_get_string(event, "done_reason", ""), "length") == 0;
    reply->stop = is_cut ? "length" : "end";
    reply->ended = TRUE;
}
