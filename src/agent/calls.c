#include "agent/calls.h"

#include "base/error.h"
#include "base/text.h"

enum { MAX_PARALLEL = 8, SUBJECT_LENGTH = 300, MAX_RESULT = 400000 };

typedef struct {
    const KerfBatch *batch;
    const char *id, *name;
    cJSON *arguments;
    GError *unfit; /* why it must not be run */
    GThread *thread;
} Call;

static cJSON *
parse_arguments(const char *text, GError **error)
{
    if (text[strspn(text, " \t\r\n")] == '\0')
        return cJSON_CreateObject();
    g_autoptr(GError) fault = NULL;
    g_autoptr(cJSON) arguments = kerf_json_parse(text, -1, &fault);
    if (cJSON_IsObject(arguments))
        return g_steal_pointer(&arguments);
    kerf_fail(error, KERF_ERROR_INVALID,
              "The arguments are %s, so nothing was run. Send one whole JSON object.",
              fault != NULL ? fault->message : "not an object");
    return NULL;
}

static const cJSON *
main_argument(const KerfRegistry *registry, const char *name, const cJSON *arguments)
{
    const cJSON *tool = kerf_registry_tool(registry, name);
    return kerf_json_get(arguments, kerf_json_get_string(tool, "subject", ""));
}

/* A call whose subject names a tool, beside that tool's `arguments`, stands for a call of it. */
static cJSON *
subject_of(const Call *call)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const cJSON *arguments = call->arguments;
    for (const char *name = call->name; name != NULL;
         arguments = kerf_json_get(arguments, "arguments")) {
        const cJSON *value = main_argument(call->batch->registry, name, arguments);
        if (value == NULL)
            break;
        name = cJSON_GetStringValue(value);
        g_autofree char *printed = name == NULL ? kerf_json_print(value) : NULL;
        g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", name ? name : printed);
    }
    g_autofree char *line = kerf_text_headline(text->str, SUBJECT_LENGTH);
    return kerf_json_string(line);
}

static void
start(Call *call, const KerfBatch *batch, const cJSON *wanted)
{
    *call = (Call){ batch, .id = kerf_json_get_string(wanted, "id", ""),
                    .name = kerf_json_get_string(wanted, "name", "") };
    if (batch->refusal != NULL)
        kerf_fail(&call->unfit, KERF_ERROR_INVALID, "%s", batch->refusal);
    else
        call->arguments =
            parse_arguments(kerf_json_get_string(wanted, "arguments", ""), &call->unfit);

    cJSON *event = kerf_json_typed("tool_start", "call_id", kerf_json_string(call->id), "name",
                                   kerf_json_string(call->name), "subject", subject_of(call),
                                   "by_user", batch->by_user ? kerf_json_bool(TRUE) : NULL, NULL);
    gboolean on_record = batch->resumed && kerf_history_has_started(batch->history, call->id);
    (on_record ? kerf_history_emit : kerf_history_record)(batch->history, event);

    if (call->unfit == NULL && g_cancellable_is_cancelled(batch->cancellable))
        kerf_fail(&call->unfit, KERF_ERROR_CANCELLED, "Interrupted by the user before it ran.");
    if (call->unfit == NULL && !kerf_history_check(batch->history, &call->unfit))
        g_prefix_error(&call->unfit, "Not run. ");
}

/* No tool, however it was written, may fill the model's window with one result. */
static cJSON *
bounded_text(const char *text)
{
    gsize length = strlen(text), kept = kerf_text_prefix_length(text, length, MAX_RESULT);
    if (kept == length)
        return kerf_json_string(text);
    return kerf_json_printf("%.*s\n[Cut at %d characters.]", (int)kept, text, MAX_RESULT);
}

/* The tool was told that it failed, but what the user chose was written. Whatever the tool made of
 * that, the model hears it. */
static void
report_revision(cJSON *result, const char *revision)
{
    const char *text = kerf_json_get_string(result, "text", "");
    if (g_str_equal(text, revision))
        kerf_json_set(result, "error", kerf_json_bool(FALSE));
    else if (strstr(text, revision) == NULL)
        kerf_json_set(result, "text", kerf_json_printf("%s\n\nThe tool said:\n%s", revision, text));
    kerf_json_set(result, "summary", kerf_json_string("revised"));
}

static gpointer
finish(gpointer data)
{
    Call *call = data;
    const KerfBatch *batch = call->batch;
    g_auto(KerfTicket) ticket = { call->id, batch->cancellable, .unproven = batch->resumed,
                                  .by_user = batch->by_user };
    gint64 began = g_get_monotonic_time();
    g_autoptr(cJSON) result = call->unfit == NULL ? kerf_registry_call(batch->registry, &ticket,
                                                                       call->name, call->arguments)
                                                  : NULL;
    if (ticket.revision != NULL)
        report_revision(result, ticket.revision);

    const char *text =
        call->unfit ? call->unfit->message : kerf_json_get_string(result, "text", "");
    kerf_history_record(
        batch->history,
        kerf_json_typed("tool_result", "call_id", kerf_json_string(call->id), "name",
                        kerf_json_string(call->name), "text", bounded_text(text), "error",
                        kerf_json_bool(kerf_json_get_bool(result, "error", TRUE)), "duration_ms",
                        kerf_json_int((g_get_monotonic_time() - began) / 1000), "summary",
                        kerf_json_steal(result, "summary"), "data", kerf_json_steal(result, "data"),
                        "denied", ticket.denied ? kerf_json_bool(TRUE) : NULL, NULL));
    cJSON_Delete(call->arguments);
    g_clear_error(&call->unfit);
    return NULL;
}

static gboolean
only_reads(const KerfRegistry *registry, const cJSON *wanted)
{
    const cJSON *tool = kerf_registry_tool(registry, kerf_json_get_string(wanted, "name", ""));
    return kerf_may_from_effect(kerf_json_get_string(tool, "effect", NULL)) == KERF_MAY_READ;
}

void
kerf_calls_run(const KerfBatch *batch, const cJSON *calls)
{
    for (const cJSON *next = kerf_json_first(calls); next != NULL;) {
        Call group[MAX_PARALLEL];
        guint count = 0;
        gboolean together = only_reads(batch->registry, next);
        do {
            start(&group[count++], batch, next);
            next = next->next;
        } while (together && count < MAX_PARALLEL && next != NULL &&
                 only_reads(batch->registry, next));

        for (guint i = 1; i < count; i++)
            group[i].thread = g_thread_new("kerf-tool", finish, &group[i]);
        finish(&group[0]);
        for (guint i = 1; i < count; i++)
            g_thread_join(group[i].thread);
    }
}

cJSON *
kerf_calls_unfinished(const KerfRegistry *registry, const KerfHistory *history)
{
    const GPtrArray *messages = kerf_history_messages(history);
    g_autoptr(GHashTable) answered = g_hash_table_new(g_str_hash, g_str_equal);
    guint at = messages->len;
    while (at > 0 && !kerf_json_has_type(messages->pdata[at - 1], "assistant"))
        g_hash_table_add(answered,
                         (gpointer)kerf_json_get_string(messages->pdata[--at], "call_id", ""));

    cJSON *calls = cJSON_CreateArray();
    gboolean reached = FALSE;
    KERF_JSON_FOREACH(call, at > 0 ? kerf_json_get(messages->pdata[at - 1], "calls") : NULL) {
        const char *id = kerf_json_get_string(call, "id", "");
        reached = reached || g_strcmp0(id, kerf_history_waiting_call(history)) == 0;
        if ((reached || only_reads(registry, call)) && !g_hash_table_contains(answered, id))
            cJSON_AddItemToArray(calls, kerf_json_copy(call));
    }
    return calls;
}

static cJSON *
serve_progress(const KerfServiceRequest *request, gpointer history, GError **error G_GNUC_UNUSED)
{
    const char *text = kerf_json_get_string(request->params, "text", NULL);
    kerf_history_emit(history, kerf_json_typed("tool_output", "call_id",
                                               kerf_json_string(request->caller->ticket->call_id),
                                               "text", kerf_json_string(text), NULL));
    return cJSON_CreateObject();
}

static cJSON *
serve_get(const KerfServiceRequest *request, gpointer history, GError **error G_GNUC_UNUSED)
{
    const char *key = kerf_json_get_string(request->params, "key", NULL);
    return kerf_json_object("value", kerf_history_state(history, request->caller->extension, key),
                            NULL);
}

static cJSON *
serve_set(const KerfServiceRequest *request, gpointer history, GError **error G_GNUC_UNUSED)
{
    const char *key = kerf_json_get_string(request->params, "key", NULL);
    const cJSON *value = kerf_json_get(request->params, "value");
    g_autoptr(cJSON) old = kerf_history_state(history, request->caller->extension, key);
    if (!cJSON_Compare(old, value, TRUE))
        kerf_history_set_state(history, request->caller->extension, key, kerf_json_copy(value));
    return cJSON_CreateObject();
}

static const KerfService table[] = {
    { "call.progress", 0, "text", serve_progress },
    { "state.get", 0, "key", serve_get },
    { "state.set", 0, "key", serve_set },
};

void
kerf_calls_add_services(KerfServices *services, KerfHistory *history)
{
    kerf_services_add(services, table, G_N_ELEMENTS(table), history);
}
