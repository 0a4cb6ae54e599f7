#include "agent/step.h"

#include "agent/budget.h"
#include "agent/compaction.h"
#include "agent/sight.h"
#include "agent/window.h"
#include "base/error.h"

static cJSON *
unless_empty(const char *text)
{
    return *text != '\0' ? kerf_json_string(text) : NULL;
}

static void
on_delta(const char *text, const char *thinking, gpointer data)
{
    KerfStep *step = data;
    g_string_append(step->text, text);
    kerf_history_emit(step->batch.agent->history,
                      kerf_json_typed("delta", "text", unless_empty(text), "thinking",
                                      unless_empty(thinking), NULL));
}

static void
on_retry(int attempt, int attempts, gint64 delay_ms, const char *reason, gpointer data)
{
    KerfStep *step = data;
    g_string_truncate(step->text, 0);
    kerf_early_clear(&step->early);
    kerf_history_emit(step->batch.agent->history,
                      kerf_json_typed("retry", "attempt", kerf_json_int(attempt), "attempts",
                                      kerf_json_int(attempts), "delay_ms", kerf_json_int(delay_ms),
                                      "reason", kerf_json_string(reason), NULL));
}

static void
on_call(const cJSON *call, gpointer data)
{
    KerfStep *step = data;
    if (!step->last)
        kerf_early_offer(&step->early, &step->batch, call);
}

static cJSON *
ask(KerfStep *step, GCancellable *cancellable, GError **error)
{
    const KerfAgent *agent = step->batch.agent;
    const cJSON *header = kerf_history_header(agent->history);
    g_autoptr(GPtrArray) view = kerf_sight_view(agent, cancellable);
    KerfRequest request = { kerf_json_get_string(header, "system", ""),
                            kerf_json_get(header, "tools"), view, step->last };
    g_autoptr(GString) text = step->text = g_string_new(NULL);
    cJSON *reply = agent->provider->ops->complete(
        agent->provider, &request, &(KerfReplyListener){ on_delta, on_retry, step, on_call },
        cancellable, error);
    step->text = NULL;
    kerf_meter_add(agent->meter, kerf_json_get(reply, "usage"));
    if (reply != NULL) {
        kerf_history_record(agent->history, kerf_json_copy(reply));
        return reply;
    }
    kerf_early_clear(&step->early);
    if (g_cancellable_is_cancelled(cancellable) && text->len > 0)
        kerf_history_record(agent->history,
                            kerf_json_typed("assistant", "text", kerf_json_string(text->str),
                                            "stop", kerf_json_string("aborted"), NULL));
    return NULL;
}

/* It reports its own failure, and the step goes on without it. */
static gboolean
compact(const KerfStep *step, KerfCompaction reason, GCancellable *cancellable)
{
    if (!kerf_compact(step->batch.agent, reason, NULL, cancellable, NULL))
        return FALSE;
    kerf_guardrails_forget_reads(step->batch.rails);
    return TRUE;
}

cJSON *
kerf_step_ask(KerfStep *step, GCancellable *cancellable, GError **error)
{
    const KerfAgent *agent = step->batch.agent;
    if (kerf_window_is_full(agent))
        compact(step, KERF_COMPACT_AUTO, cancellable);
    g_autoptr(GError) fault = NULL;
    cJSON *reply = ask(step, cancellable, &fault);
    if (kerf_sight_take_refusal(agent, fault)) {
        g_clear_error(&fault);
        reply = ask(step, cancellable, &fault);
    }
    if (g_error_matches(fault, KERF_ERROR, KERF_ERROR_TOO_LARGE)) {
        kerf_window_shrink(agent->window, kerf_window_fill(agent).used);
        if (compact(step, KERF_COMPACT_OVERFLOW, cancellable))
            return ask(step, cancellable, error);
    }
    if (fault != NULL)
        g_propagate_error(error, g_steal_pointer(&fault));
    return reply;
}
