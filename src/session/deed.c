#include "session/deed.h"

#include "agent/user_calls.h"
#include "base/text.h"

KerfDeed
kerf_deed_begin(KerfParts *parts, const char *name, GCancellable *cancellable)
{
    kerf_gate_settle(parts->gate);
    kerf_gate_begin_turn(parts->gate, name);
    kerf_history_emit(parts->agent.history, kerf_json_typed("turn_start", NULL));
    return (KerfDeed){ parts, name, cancellable, NULL };
}

void
kerf_deed_end(KerfDeed *deed, GError *error)
{
    KerfHistory *history = deed->parts->agent.history;
    gboolean aborted = g_cancellable_is_cancelled(deed->cancellable);
    const char *problem = error != NULL && !aborted ? error->message : NULL;
    (kerf_history_header(history) != NULL ? kerf_history_record : kerf_history_emit)(
        history, kerf_json_typed("turn_end", "reason",
                                 kerf_json_string(aborted           ? "aborted"
                                                  : problem != NULL ? "error"
                                                                    : "done"),
                                 "message", kerf_json_string(problem), NULL));
    g_clear_error(&error);
}

void
kerf_deed_start_call(KerfDeed *deed, const char *subject)
{
    deed->call_id = kerf_user_calls_new_command_id();
    kerf_history_record(deed->parts->agent.history,
                        kerf_json_typed("tool_start", "call_id", kerf_json_string(deed->call_id),
                                        "name", kerf_json_string(deed->name), "subject",
                                        kerf_json_string(subject), NULL));
}

cJSON *
kerf_deed_ask(KerfDeed *deed, cJSON *approval)
{
    KerfTicket ticket = { .call_id = deed->call_id,
                          .cancellable = deed->cancellable,
                          .by_user = TRUE };
    if (kerf_gate_is_attended(deed->parts->gate))
        return kerf_approvals_ask(deed->parts->approvals, deed->parts->agent.history, &ticket,
                                  approval);
    cJSON_Delete(approval);
    return kerf_json_object("allow", kerf_json_bool(FALSE), NULL);
}

void
kerf_deed_end_call(KerfDeed *deed, KerfDeedOutcome outcome, const char *text, const char *summary)
{
    g_autofree char *id = g_steal_pointer(&deed->call_id);
    kerf_history_record(
        deed->parts->agent.history,
        kerf_json_typed("tool_result", "call_id", kerf_json_string(id), "name",
                        kerf_json_string(deed->name), "text", kerf_json_string(text), "error",
                        kerf_json_bool(outcome != KERF_DEED_DONE), "duration_ms", kerf_json_int(0),
                        "summary", kerf_json_string(summary), "denied",
                        outcome == KERF_DEED_DECLINED ? kerf_json_bool(TRUE) : NULL, NULL));
}

void
kerf_deed_note(KerfDeed *deed, cJSON *text)
{
    if (kerf_history_header(deed->parts->agent.history) != NULL)
        kerf_history_record(deed->parts->agent.history,
                            kerf_json_typed("note", "text", text, NULL));
    else
        cJSON_Delete(text);
}

char *
kerf_deed_list(const KerfWorkspace *workspace, const GPtrArray *paths, guint most)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(paths->len, most); i++) {
        g_autofree char *name =
            kerf_text_visible(kerf_workspace_relative(workspace, paths->pdata[i]), "");
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", name);
    }
    if (paths->len > most)
        g_string_append_printf(text, " and %u more", paths->len - most);
    return g_string_free(text, FALSE);
}
