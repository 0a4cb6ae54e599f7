#include "agent/hooks.h"

#include "agent/context.h"
#include "agent/user_calls.h"
#include "extension/hooks.h"

KerfTicket
kerf_agent_own_ticket(char **id, GCancellable *cancellable)
{
    return (KerfTicket){ *id = kerf_user_calls_new_command_id(), .cancellable = cancellable };
}

static cJSON *
fire(const KerfAgent *agent, const char *name, cJSON *event, GCancellable *cancellable)
{
    if (!kerf_hooks_want(agent->registry, name))
        return NULL;
    g_autofree char *id = NULL;
    g_auto(KerfTicket) ticket = kerf_agent_own_ticket(&id, cancellable);
    return kerf_hooks_fire(agent->registry, &ticket, 0, name, event);
}

cJSON *
kerf_agent_fire(const KerfAgent *agent, const char *name, cJSON *event, GCancellable *cancellable)
{
    g_autoptr(cJSON) owned = event;
    return fire(agent, name, owned, cancellable);
}

char *
kerf_agent_filter_input(const KerfAgent *agent, const char *text, GCancellable *cancellable)
{
    g_autoptr(cJSON) event = kerf_json_object("prompt", kerf_json_string(text), NULL);
    g_autoptr(cJSON) verdict = fire(agent, "input", event, cancellable);
    if (!kerf_json_get_bool(verdict, "skip", FALSE))
        return g_strdup(kerf_json_get_string(event, "prompt", text));
    kerf_history_emit(agent->history,
                      kerf_json_typed("notice", "level", kerf_json_string("info"), "text",
                                      kerf_json_steal(verdict, "reason"), NULL));
    return NULL;
}

char *
kerf_agent_gather_context(const KerfAgent *agent, const char *title, const char *prompt,
                          GCancellable *cancellable)
{
    gboolean first = kerf_history_header(agent->history) == NULL;
    /* A session that is not saved has no later turn, so no model will read this header. */
    gboolean wanted = prompt != NULL || (first && agent->session != NULL);
    g_autoptr(cJSON) verdict =
        wanted ? kerf_agent_fire(agent, "before_agent_start",
                                 kerf_json_object("prompt", kerf_json_string(prompt ? prompt : ""),
                                                  "first", kerf_json_bool(first), NULL),
                                 cancellable)
               : NULL;
    if (first)
        kerf_history_record(
            agent->history,
            kerf_context_header(agent, title,
                                kerf_json_get_string(verdict, "appendSystemPrompt", NULL)));
    return g_strdup(kerf_json_get_string(verdict, "appendTurnContext", NULL));
}
