#include "agent/calls.h"

enum { MAX_PARALLEL = 8 };

void
kerf_early_offer(KerfEarly *early, const KerfBatch *batch, const cJSON *wanted)
{
    early->blocked |= !kerf_tool_call_is_parallel(batch->agent, wanted) ||
                      g_cancellable_is_cancelled(batch->cancellable);
    if (early->blocked || !kerf_tool_call_is_eager(batch->agent, wanted))
        return;
    KerfToolCall *call = kerf_tool_call_new(batch, wanted);
    kerf_tool_call_spawn_early(call);
    g_queue_push_tail(&early->started, call);
}

void
kerf_early_clear(KerfEarly *early)
{
    for (GList *link = early->started.tail; link != NULL; link = link->prev)
        kerf_tool_call_settle(link->data, FALSE);
    g_queue_clear_full(&early->started, (GDestroyNotify)kerf_tool_call_free);
    early->blocked = FALSE;
}

static gboolean
is_same(const KerfToolCall *call, const cJSON *wanted)
{
    g_autofree char *arguments =
        g_strchomp(g_strdup(kerf_json_get_string(wanted, "arguments", "")));
    g_autofree char *foreseen =
        g_strchomp(g_strdup(kerf_json_get_string(call->wanted, "arguments", "")));
    return g_str_equal(call->author.call_id, kerf_json_get_string(wanted, "id", "")) &&
           g_str_equal(call->name, kerf_json_get_string(wanted, "name", "")) &&
           g_str_equal(arguments, foreseen);
}

static gboolean
all_stand(const KerfEarly *early, const cJSON *calls)
{
    const GList *link = early->started.head;
    KERF_JSON_FOREACH(wanted, calls) {
        if (link != NULL && is_same(link->data, wanted))
            link = link->next;
    }
    return link == NULL;
}

static KerfToolCall *
start(const KerfBatch *batch, const cJSON *wanted, KerfEarly *early)
{
    gboolean began = early->started.head != NULL && is_same(early->started.head->data, wanted);
    KerfToolCall *call =
        began ? g_queue_pop_head(&early->started) : kerf_tool_call_new(batch, wanted);
    kerf_tool_call_announce(call);
    return call;
}

static void
run_together(const GPtrArray *group)
{
    for (guint i = group->len; i-- > 0;) {
        KerfToolCall *call = group->pdata[i];
        if (call->thread != NULL)
            kerf_tool_call_settle(call, TRUE);
        else
            (i > 0 ? kerf_tool_call_spawn : kerf_tool_call_run)(call);
    }
}

void
kerf_calls_run(const KerfBatch *batch, const cJSON *calls, KerfEarly *early)
{
    const KerfAgent *agent = batch->agent;
    KerfEarly none = { 0 };
    early = early != NULL ? early : &none;
    if (batch->refusal != NULL || !all_stand(early, calls))
        kerf_early_clear(early);
    for (const cJSON *next = kerf_json_first(calls); next != NULL;) {
        g_autoptr(GPtrArray) group =
            g_ptr_array_new_with_free_func((GDestroyNotify)kerf_tool_call_free);
        gboolean together = kerf_tool_call_is_parallel(agent, next);
        guint reads = 0; /* Subagents have a limit of their own. */
        do {
            reads += !kerf_tool_call_is_eager(agent, next);
            g_ptr_array_add(group, start(batch, next, early));
            next = next->next;
        } while (together && reads < MAX_PARALLEL && next != NULL &&
                 kerf_tool_call_is_parallel(agent, next));
        run_together(group);
    }
}

void
kerf_calls_run_one(const KerfBatch *batch, const char *id, const char *name, const char *arguments)
{
    g_autoptr(cJSON) calls = cJSON_CreateArray();
    cJSON_AddItemToArray(calls, kerf_json_object("id", kerf_json_string(id), "name",
                                                 kerf_json_string(name), "arguments",
                                                 kerf_json_string(arguments), NULL));
    kerf_calls_run(batch, calls, NULL);
}

cJSON *
kerf_calls_unfinished(const KerfAgent *agent)
{
    const KerfHistory *history = agent->history;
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
        if ((reached || kerf_tool_call_is_parallel(agent, call)) &&
            !g_hash_table_contains(answered, id))
            cJSON_AddItemToArray(calls, kerf_json_copy(call));
    }
    return calls;
}
