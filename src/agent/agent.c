#include "agent/agent.h"

#include "agent/calls.h"
#include "agent/context.h"
#include "agent/user_calls.h"
#include "base/error.h"

enum { MAX_CONTINUATIONS = 3, MAX_PROMPT = 16 << 20 };

typedef struct {
    const KerfAgent *agent;
    GCancellable *cancellable;
} Turn;

/* What has streamed of a reply, to keep if the user aborts it. */
typedef struct {
    KerfHistory *history;
    GString *text;
} Partial;

static cJSON *
unless_empty(const char *text)
{
    return *text != '\0' ? kerf_json_string(text) : NULL;
}

static void
on_delta(const char *text, const char *thinking, gpointer data)
{
    Partial *partial = data;
    g_string_append(partial->text, text);
    kerf_history_emit(partial->history, kerf_json_typed("delta", "text", unless_empty(text),
                                                        "thinking", unless_empty(thinking), NULL));
}

static void
on_retry(int attempt, int attempts, gint64 delay_ms, const char *reason, gpointer data)
{
    Partial *partial = data;
    g_string_truncate(partial->text, 0);
    kerf_history_emit(partial->history,
                      kerf_json_typed("retry", "attempt", kerf_json_int(attempt), "attempts",
                                      kerf_json_int(attempts), "delay_ms", kerf_json_int(delay_ms),
                                      "reason", kerf_json_string(reason), NULL));
}

/* The reply is on record when this returns it. */
static cJSON *
ask_model(const Turn *turn, GError **error)
{
    const KerfAgent *agent = turn->agent;
    const cJSON *header = kerf_history_header(agent->history);
    KerfRequest request = { kerf_json_get_string(header, "system", ""),
                            kerf_json_get(header, "tools"), kerf_history_messages(agent->history) };
    g_autoptr(GString) text = g_string_new(NULL);
    KerfReplyListener listener = { on_delta, on_retry, &(Partial){ agent->history, text } };
    cJSON *reply = agent->provider->ops->complete(agent->provider, &request, &listener,
                                                  turn->cancellable, error);
    if (reply != NULL)
        kerf_history_record(agent->history, kerf_json_copy(reply));
    else if (g_cancellable_is_cancelled(turn->cancellable) && text->len > 0)
        kerf_history_record(agent->history,
                            kerf_json_typed("assistant", "text", kerf_json_string(text->str),
                                            "stop", kerf_json_string("aborted"), NULL));
    return reply;
}

static KerfBatch
in_turn(const Turn *turn, KerfBatch batch)
{
    batch.registry = turn->agent->registry;
    batch.history = turn->agent->history;
    batch.cancellable = turn->cancellable;
    return batch;
}

static void
run_calls(const Turn *turn, const cJSON *calls, KerfBatch batch)
{
    batch = in_turn(turn, batch);
    kerf_calls_run(&batch, calls);
    kerf_instructions_flush(turn->agent->instructions);
}

static void
attach_mentions(const Turn *turn, gboolean resumed)
{
    kerf_user_calls_attach(in_turn(turn, (KerfBatch){ .resumed = resumed }),
                           turn->agent->workspace);
    kerf_instructions_flush(turn->agent->instructions);
}

static gboolean
may_go_on(const Turn *turn, GError **error)
{
    return !g_cancellable_set_error_if_cancelled(turn->cancellable, error) &&
           kerf_history_check(turn->agent->history, error);
}

static gboolean
accept_answer(const Turn *turn, const cJSON *reply, GError **error)
{
    if (strcmp(kerf_json_get_string(reply, "stop", ""), "refusal") == 0)
        kerf_history_warn(turn->agent->history, "The model refused to go on.");
    else if (*kerf_json_get_string(reply, "text", "") == '\0')
        kerf_history_warn(turn->agent->history, "The model's reply was empty.");
    return kerf_history_check(turn->agent->history, error);
}

/* `limited` says that the failure is a pause, which the user can lift by going on. */
static gboolean
converse(const Turn *turn, gboolean *limited, GError **error)
{
    gint64 steps = kerf_json_get_int(turn->agent->settings, "max_iterations", 0);
    for (gint64 step = 0, cuts = 0; may_go_on(turn, error); step++) {
        *limited = step == steps || cuts > MAX_CONTINUATIONS;
        if (step == steps)
            return kerf_fail(error, KERF_ERROR_TOO_LARGE,
                             "Paused after %" G_GINT64_FORMAT " steps (max_iterations). Say "
                             "\"continue\" to go on.",
                             steps);
        if (*limited)
            return kerf_fail(error, KERF_ERROR_TOO_LARGE,
                             "The model keeps running into its output limit (max_output).");

        g_autoptr(cJSON) reply = ask_model(turn, error);
        if (reply == NULL)
            return FALSE;
        const cJSON *calls = kerf_json_get(reply, "calls");
        gboolean cut = strcmp(kerf_json_get_string(reply, "stop", ""), "length") == 0;
        cuts = cut ? cuts + 1 : 0;

        if (kerf_json_first(calls) != NULL) {
            const char *refusal =
                "Not run: the reply was cut off at the output limit, so this call "
                "may be incomplete. Send it again, in smaller pieces if it is large.";
            run_calls(turn, calls, (KerfBatch){ .refusal = cut ? refusal : NULL });
        } else if (cut) {
            const char *text = "Your reply was cut off at the output limit. Go on from there.";
            kerf_history_record(turn->agent->history,
                                kerf_json_typed("note", "text", kerf_json_string(text), NULL));
        } else {
            return accept_answer(turn, reply, error);
        }
    }
    return FALSE;
}

static void
notify(const Turn *turn, const char *name, const cJSON *event)
{
    g_auto(KerfTicket) ticket = { .call_id = "", .cancellable = turn->cancellable };
    kerf_registry_notify(turn->agent->registry, &ticket, name, event);
}

/* Returns the turn's id. */
static const char *
begin(const Turn *turn, const char *title)
{
    const char *id = kerf_gate_begin_turn(turn->agent->gate, title);
    g_autoptr(cJSON) event = kerf_json_typed("turn_start", NULL);
    kerf_history_emit(turn->agent->history, kerf_json_copy(event));
    notify(turn, "turn:start", event);
    return id;
}

static void
end(const Turn *turn, gboolean limited, const GError *error)
{
    gboolean aborted = error != NULL && g_cancellable_is_cancelled(turn->cancellable);
    const char *reason = aborted ? "aborted" : limited ? "limit" : error != NULL ? "error" : "done";
    cJSON *event =
        kerf_json_typed("turn_end", "reason", kerf_json_string(reason), "message",
                        error != NULL && !aborted ? kerf_json_string(error->message) : NULL, NULL);
    notify(turn, "turn:end", event);
    kerf_gate_settle(turn->agent->gate);
    kerf_history_record(turn->agent->history, event);
}

static void
converse_and_end(const Turn *turn)
{
    g_autoptr(GError) error = NULL;
    gboolean limited = FALSE;
    converse(turn, &limited, &error);
    end(turn, limited, error);
}

static void
end_without_model(const Turn *turn)
{
    g_autoptr(GError) error = NULL;
    may_go_on(turn, &error);
    end(turn, FALSE, error);
}

/* Why a turn cannot even begin, or NULL. */
static const char *
obstacle(const KerfAgent *agent, const char *text)
{
    if (agent->provider == NULL)
        return agent->setup;
    if (strlen(text) > MAX_PROMPT)
        return "The prompt is over 16 MB.";
    return text[strspn(text, " \t\r\n")] == '\0' ? "The prompt is empty." : NULL;
}

static void
ensure_header(const KerfAgent *agent, const char *title)
{
    if (kerf_history_header(agent->history) != NULL)
        return;
    kerf_history_record(agent->history,
                        kerf_context_header(agent->workspace, agent->registry, agent->instructions,
                                            kerf_json_get_string(agent->settings, "system", NULL),
                                            title));
}

void
kerf_agent_prompt(const KerfAgent *agent, const char *text, const char *note,
                  GCancellable *cancellable)
{
    const char *problem = obstacle(agent, text);
    if (problem != NULL) {
        kerf_history_emit(agent->history, kerf_json_typed("turn_start", NULL));
        kerf_history_emit(agent->history,
                          kerf_json_typed("turn_end", "reason", kerf_json_string("error"),
                                          "message", kerf_json_string(problem), NULL));
        return;
    }
    Turn turn = { agent, cancellable };
    ensure_header(agent, text);
    const char *id = begin(&turn, text);
    kerf_history_record(agent->history, kerf_json_typed("user", "text", kerf_json_string(text),
                                                        "turn", kerf_json_string(id), NULL));
    if (note != NULL)
        kerf_history_record(agent->history,
                            kerf_json_typed("note", "text", kerf_json_string(note), NULL));
    attach_mentions(&turn, FALSE);
    converse_and_end(&turn);
}

void
kerf_agent_resume(const KerfAgent *agent, GCancellable *cancellable)
{
    g_return_if_fail(agent->provider != NULL);
    Turn turn = { agent, cancellable };
    g_autoptr(cJSON) calls = kerf_calls_unfinished(agent->registry, agent->history);
    ensure_header(agent, "");
    begin(&turn, "");
    const char *waiting = kerf_history_waiting_call(agent->history);
    if (kerf_user_calls_is_command(waiting)) { /* It never ran, and nobody waits for a reply. */
        end_without_model(&turn);
        return;
    }
    if (kerf_user_calls_is_mention(waiting))
        attach_mentions(&turn, TRUE);
    else
        run_calls(&turn, calls, (KerfBatch){ .resumed = TRUE });
    converse_and_end(&turn);
}

void
kerf_agent_run_tool(const KerfAgent *agent, const char *name, const char *arguments,
                    GCancellable *cancellable)
{
    Turn turn = { agent, cancellable };
    g_autofree char *id = g_uuid_string_random();
    g_autoptr(cJSON) calls = cJSON_CreateArray();
    cJSON_AddItemToArray(calls, kerf_json_object("id", kerf_json_string(id), "name",
                                                 kerf_json_string(name), "arguments",
                                                 kerf_json_string(arguments), NULL));
    ensure_header(agent, name);
    begin(&turn, name);
    kerf_calls_run(&(KerfBatch){ agent->registry, agent->history, .cancellable = cancellable },
                   calls);
    end_without_model(&turn);
}

void
kerf_agent_run_command(const KerfAgent *agent, const char *command, GCancellable *cancellable)
{
    Turn turn = { agent, cancellable };
    g_autofree char *title = g_strconcat("!", command, NULL);
    ensure_header(agent, title);
    begin(&turn, title);
    kerf_user_calls_run(in_turn(&turn, (KerfBatch){ 0 }), command);
    end_without_model(&turn);
}
