#include "provider/reply.h"

#include "provider/call_id.h"

#include <string.h>

static void
free_call(gpointer data)
{
    KerfReplyCall *call = data;
    g_free(call->id);
    g_string_free(call->name, TRUE);
    g_string_free(call->arguments, TRUE);
    cJSON_Delete(call->opaque);
    g_free(call);
}

KerfReply *
kerf_reply_new(void)
{
    KerfReply *reply = g_new0(KerfReply, 1);
    reply->text = g_string_new(NULL);
    reply->thinking = g_string_new(NULL);
    reply->calls = g_ptr_array_new_with_free_func(free_call);
    reply->opaque = cJSON_CreateObject();
    return reply;
}

void
kerf_reply_free(KerfReply *reply)
{
    g_string_free(reply->text, TRUE);
    g_string_free(reply->thinking, TRUE);
    g_ptr_array_unref(reply->calls);
    cJSON_Delete(reply->usage);
    cJSON_Delete(reply->opaque);
    cJSON_Delete(reply->error);
    cJSON_Delete(reply->sequel);
    g_free(reply);
}

void
kerf_reply_append(KerfReply *reply, GString *part, const char *text)
{
    g_string_append(part, text);
    reply->size += strlen(text);
}

KerfReplyCall *
kerf_reply_add_call(KerfReply *reply)
{
    KerfReplyCall *call = g_new0(KerfReplyCall, 1);
    call->name = g_string_new(NULL);
    call->arguments = g_string_new(NULL);
    g_ptr_array_add(reply->calls, call);
    return call;
}

KerfReplyCall *
kerf_reply_start_call(KerfReply *reply, const char *id, const char *name)
{
    KerfReplyCall *call = kerf_reply_add_call(reply);
    call->id = g_strdup(id);
    reply->size += id != NULL ? strlen(id) : 0;
    kerf_reply_append(reply, call->name, name);
    return call;
}

void
kerf_reply_end_call(KerfReply *reply, KerfReplyCall *call, const cJSON *arguments)
{
    if (call->arguments->len == 0) {
        g_autofree char *printed = cJSON_IsObject(arguments) ? kerf_json_print(arguments) : NULL;
        kerf_reply_append(reply, call->arguments, printed != NULL ? printed : "{}");
    }
    /* Servers also end a call that the output limit has cut. */
    g_autoptr(cJSON) parsed = kerf_json_parse(call->arguments->str, call->arguments->len, NULL);
    call->whole = parsed != NULL;
}

void
kerf_reply_break(KerfReply *reply, GString *part)
{
    if (part->len > 0 && strcmp(part->str + MAX(part->len, 2) - 2, "\n\n") != 0)
        kerf_reply_append(reply, part, "\n\n");
}

void
kerf_reply_set_usage(KerfReply *reply, KerfUsage usage, const cJSON *given)
{
    if (usage.input < 0)
        return;
    gint64 read = CLAMP(usage.cache_read, 0, usage.input);
    gint64 written = CLAMP(usage.cache_write, 0, usage.input - read);
    /* OpenRouter's is a number, and Perplexity's an object. */
    double cost = kerf_json_get_double(
        given, "cost", kerf_json_get_double(kerf_json_get(given, "cost"), "total_cost", -1));
    cJSON_Delete(reply->usage);
    reply->usage =
        kerf_json_object("input", kerf_json_int(usage.input), "output",
                         kerf_json_int(MAX(usage.output, 0)), "cache_read", kerf_json_int(read),
                         "cache_write", written > 0 ? kerf_json_int(written) : NULL, "cost",
                         cost >= 0 && cost <= G_MAXINT32 ? cJSON_CreateNumber(cost) : NULL, NULL);
}

gboolean
kerf_reply_take_error(KerfReply *reply, const cJSON *holder)
{
    if (kerf_json_first(kerf_json_get(holder, "error")) == NULL &&
        *kerf_json_get_string(holder, "error", "") == '\0' &&
        !kerf_json_has_type(holder, "error") &&
        strcmp(kerf_json_get_string(holder, "object", ""), "error") != 0)
        return FALSE;
    /* A failed response repeats the request, whose words must not pass for the server's. */
    reply->error = kerf_json_get(holder, "output") != NULL ? kerf_json_pick(holder, "error", NULL)
                                                           : kerf_json_copy(holder);
    return TRUE;
}

gboolean
kerf_reply_is_too_large(const KerfReply *reply)
{
    return reply->size > KERF_REPLY_MAX_SIZE || reply->calls->len > KERF_REPLY_MAX_CALLS;
}

GHashTable *
kerf_reply_taken_ids(const GPtrArray *history)
{
    GHashTable *taken = kerf_call_ids_new();
    for (guint i = 0; i < history->len; i++) {
        KERF_JSON_FOREACH(call, kerf_json_get(history->pdata[i], "calls"))
            g_hash_table_add(taken, g_strdup(kerf_json_get_string(call, "id", "")));
    }
    return taken;
}

cJSON *
kerf_reply_describe_call(const KerfReplyCall *call, GHashTable *taken)
{
    return kerf_json_object("id", kerf_json_string(kerf_call_ids_claim(taken, call->id)), "name",
                            kerf_json_string(call->name->str), "arguments",
                            kerf_json_string(call->arguments->str), "opaque",
                            kerf_json_copy(call->opaque), NULL);
}

static cJSON *
record_calls(const KerfReply *reply, const GPtrArray *history)
{
    g_autoptr(GHashTable) taken = kerf_reply_taken_ids(history);
    cJSON *calls = cJSON_CreateArray();
    for (guint i = 0; i < reply->calls->len; i++)
        cJSON_AddItemToArray(calls, kerf_reply_describe_call(reply->calls->pdata[i], taken));
    return calls;
}

cJSON *
kerf_reply_record(const KerfReply *reply, const char *origin, const GPtrArray *history)
{
    /* A content filter may have cut a call short, so a refusal has none. */
    gboolean has_calls = reply->calls->len > 0 && strcmp(reply->stop, "refusal") != 0;
    const char *stop = has_calls && strcmp(reply->stop, "end") == 0 ? "calls" : reply->stop;

    cJSON *record = kerf_json_typed("assistant", "text", kerf_json_string(reply->text->str), NULL);
    if (reply->thinking->len > 0)
        kerf_json_set(record, "thinking", kerf_json_string(reply->thinking->str));
    if (has_calls)
        kerf_json_set(record, "calls", record_calls(reply, history));
    kerf_json_set(record, "stop", kerf_json_string(stop));
    kerf_json_set(record, "usage", kerf_json_copy(reply->usage));
    kerf_json_set(record, "origin", kerf_json_string(origin));
    if (kerf_json_first(reply->opaque) != NULL)
        kerf_json_set(record, "opaque", kerf_json_copy(reply->opaque));
    return record;
}
