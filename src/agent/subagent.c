#include "agent/subagent.h"

#include "agent/call.h"
#include "agent/context.h"
#include "agent/crew.h"
#include "agent/inbox.h"
#include "agent/kinds.h"
#include "agent/loop.h"
#include "agent/progress.h"
#include "agent/role.h"
#include "agent/user_calls.h"
#include "agent/window.h"
#include "base/error.h"
#include "base/text.h"

enum { TITLE_LENGTH = 80 };

static const cJSON *
find_kind(const cJSON *kinds, const char *wanted, GError **error)
{
    g_autofree char *name = kerf_text_slug(wanted, KERF_DEFAULT_KIND);
    if (kerf_json_get(kinds, name) != NULL)
        return kerf_json_get(kinds, name);
    g_autoptr(GString) names = g_string_new(NULL);
    KERF_JSON_FOREACH(kind, kinds)
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", kind->string);
    kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no agent \"%s\". The kinds are %s.", name,
              names->str);
    return NULL;
}

static gboolean
choose_model(KerfAgent *agent, const char *name, GError **error)
{
    if (agent->provider == NULL)
        return kerf_fail(error, KERF_ERROR_FAILED, "%s", agent->setup);
    if (name == NULL)
        return TRUE;
    KerfModel *model = kerf_models_find(agent->models, name, error);
    agent->model = model;
    agent->provider = (KerfProvider *)model;
    return model != NULL;
}

/* A reply that was cut off goes on in the next. */
static char *
report_of(const KerfHistory *history)
{
    const GPtrArray *messages = kerf_history_messages(history);
    GString *report = g_string_new(NULL);
    gboolean is_last = TRUE;
    for (guint i = messages->len; i-- > 0;) {
        const cJSON *reply = messages->pdata[i];
        if (!kerf_json_has_type(reply, "assistant"))
            continue;
        if (!is_last && !g_str_equal(kerf_json_get_string(reply, "stop", ""), "length"))
            break;
        g_string_prepend(report, kerf_json_get_string(reply, "text", ""));
        is_last = FALSE;
    }
    return g_strstrip(g_string_free(report, FALSE));
}

static cJSON *
conclude(const KerfLoop *loop, const GError *error)
{
    KerfProgress *progress = loop->agent->role->progress;
    gboolean aborted = error != NULL && g_cancellable_is_cancelled(loop->cancellable);
    g_autofree char *report = error == NULL ? report_of(loop->agent->history) : g_strdup("");
    g_autofree char *recount = kerf_progress_recount(progress);
    gboolean failed = *report == '\0';
    kerf_progress_set_state(progress, aborted ? "stopped" : failed ? "failed" : "done");
    cJSON *summary = !failed   ? kerf_json_string(report)
                     : aborted ? kerf_json_printf("The user stopped this subagent.%s", recount)
                     : error != NULL
                         ? kerf_json_printf("The subagent failed. %s%s", error->message, recount)
                         : kerf_json_printf("The subagent gave no report.%s", recount);
    return kerf_json_object("summary", summary, "steps", kerf_json_int(loop->steps), "limited",
                            kerf_json_bool(loop->limited), "failed", kerf_json_bool(failed),
                            "aborted", kerf_json_bool(aborted), NULL);
}

static cJSON *
converse(KerfAgent agent, const cJSON *kind, const char *prompt, GCancellable *cancellable)
{
    g_autoptr(KerfWindow) window = agent.window = kerf_window_new(
        (agent.model != NULL ? agent.model : kerf_models_current(agent.models))->settings);
    agent.session = NULL;
    agent.history = kerf_history_new(NULL, kerf_progress_take, agent.role->progress);
    agent.instructions = g_str_equal(kind->string, KERF_DEFAULT_KIND)
                             ? NULL
                             : kerf_instructions_new(agent.gate, agent.history);
    kerf_history_record(agent.history, kerf_context_subagent_header(
                                           &agent, kerf_json_get_string(kind, "prompt", "")));
    kerf_history_record(agent.history,
                        kerf_json_typed("user", "text", kerf_json_string(prompt), NULL));

    KerfLoop loop = { &agent, .cancellable = cancellable };
    g_autoptr(GError) error = NULL;
    kerf_loop_run(&loop, &error);
    cJSON *result = conclude(&loop, error);
    g_clear_pointer(&agent.instructions, kerf_instructions_free);
    kerf_history_free(agent.history);
    return result;
}

static cJSON *
run(KerfAgent agent, const cJSON *kind, const KerfServiceRequest *request)
{
    const KerfTicket *ticket = request->caller->ticket;
    g_auto(KerfTether) tether = kerf_tether(ticket->cancellable, NULL);
    g_autofree char *id = kerf_crew_enrol(agent.crew, tether.child);
    g_autofree char *title = kerf_text_headline(
        kerf_json_get_string(request->params, "description", "subtask"), TITLE_LENGTH);
    g_auto(GStrv) tools = kerf_json_get_strv(kind, "tools");
    kerf_crew_reserve(agent.crew, ticket->author);
    const char *state = kerf_crew_has_place(agent.crew, ticket->author) ? "running" : "queued";
    g_autoptr(KerfProgress) progress = kerf_progress_new(
        agent.history,
        kerf_json_typed("task", "task", kerf_json_string(id), "call_id",
                        kerf_json_string(ticket->call_id), "kind", kerf_json_string("agent"),
                        "title", kerf_json_string(title), "state", kerf_json_string(state), "agent",
                        kerf_json_string(kind->string), "steps", kerf_json_int(0), "tokens",
                        kerf_json_int(0), NULL));
    KerfRole role = { id, progress, ticket, (const char *const *)tools,
                      kerf_json_get_bool(kind, "read_only", TRUE) };
    agent.role = &role;
    /* If the user started it, its report is the answer that they may want now. */
    g_autoptr(KerfInbox) inbox =
        kerf_user_calls_is_command(ticket->call_id) ? NULL : kerf_inbox_new();
    agent.inbox = inbox != NULL ? inbox : agent.inbox;

    /* Nothing may be changed for a reply that could yet be void. */
    if (!role.read_only)
        kerf_author_await_reply(ticket->author);
    kerf_crew_await_place(agent.crew, ticket->author, tether.child);
    /* An abort may have freed the place before it reached this one. */
    if (g_cancellable_is_cancelled(ticket->author->step))
        g_cancellable_cancel(tether.child);
    if (!g_cancellable_is_cancelled(tether.child))
        kerf_progress_set_state(progress, "running");
    cJSON *result =
        converse(agent, kind, kerf_json_get_string(request->params, "prompt", NULL), tether.child);
    kerf_crew_release(agent.crew, ticket->author);
    kerf_crew_strike_off(agent.crew, id);
    return result;
}

static cJSON *
serve_run(const KerfServiceRequest *request, gpointer data, GError **error)
{
    const KerfAgent *parent = data;
    const char *fault = kerf_prompt_fault(kerf_json_get_string(request->params, "prompt", NULL));
    if (fault != NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "%s", fault);
        return NULL;
    }
    g_autoptr(cJSON) kinds =
        kerf_agent_require_own(request, error) ? kerf_kinds_load(parent, FALSE) : NULL;
    const cJSON *kind =
        kinds != NULL ? find_kind(kinds, kerf_json_get_string(request->params, "agent", ""), error)
                      : NULL;
    KerfAgent agent = *parent;
    return kind != NULL && choose_model(&agent, kerf_json_get_string(kind, "model", NULL), error)
               ? run(agent, kind, request)
               : NULL;
}

static cJSON *
serve_begin_summary(const KerfServiceRequest *request, gpointer data G_GNUC_UNUSED, GError **error)
{
    const KerfRole *role = request->caller->ticket->author->agent->role;
    if (role == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "That is only for subagents.");
        return NULL;
    }
    kerf_progress_set_state(role->progress, "summary");
    return cJSON_CreateObject();
}

void
kerf_subagent_add_services(KerfAgent *agent)
{
    static const KerfService table[] = {
        { "agent.run", KERF_MAY_STATE | KERF_MAY_EXECUTE, "prompt", serve_run },
        { "agent.begin_summary", KERF_MAY_STATE, "", serve_begin_summary },
    };
    kerf_services_add(kerf_registry_services(agent->registry), table, G_N_ELEMENTS(table), agent);
}
