#include "agent/lending.h"

/* As the ticket's list, this also binds the calls that a script makes. */
static GStrv
lendable(const KerfAgent *agent, gboolean beside_turn)
{
    g_autoptr(KerfRoster) roster = kerf_registry_roster(agent->registry);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    KERF_JSON_FOREACH(tool, roster->lists[KERF_PART_TOOL]) {
        const char *effect = kerf_json_get_string(tool, "effect", "");
        if (beside_turn ? g_str_equal(effect, "read") : !g_str_equal(effect, "state"))
            g_strv_builder_add(names, kerf_definition_name(tool));
    }
    return g_strv_builder_end(names);
}

void
kerf_lending_call(const KerfAgent *agent, const cJSON *wanted, gboolean beside_turn,
                  GCancellable *cancellable)
{
    const char *id = kerf_json_get_string(wanted, "call_id", "");
    const char *name = kerf_json_get_string(wanted, "name", "");
    g_auto(GStrv) tools = lendable(agent, beside_turn);
    KerfAuthor author = { agent, .call_id = id, .step = cancellable };
    g_auto(KerfTicket) ticket = { id, cancellable, .author = &author,
                                  .tools = (const char *const *)tools };
    gint64 began = g_get_monotonic_time();
    cJSON *result =
        kerf_tools_call(agent->registry, &ticket, name, kerf_json_get(wanted, "arguments"));
    kerf_json_set(result, "type", kerf_json_string("tool_result"));
    kerf_json_set(result, "call_id", kerf_json_string(id));
    kerf_json_set(result, "name", kerf_json_string(name));
    kerf_json_set(result, "duration_ms", kerf_json_int((g_get_monotonic_time() - began) / 1000));
    kerf_json_set(result, "denied", ticket.denied ? kerf_json_bool(TRUE) : NULL);
    kerf_history_emit(agent->history, result);
}
