#include "agent/loop.h"

#include "agent/budget.h"
#include "agent/inbox.h"
#include "agent/jobs.h"
#include "agent/plan.h"
#include "agent/step.h"
#include "agent/toolset.h"
#include "agent/user_calls.h"
#include "agent/window.h"
#include "base/error.h"

enum { MAX_CONTINUATIONS = 3 };

typedef enum { GO_ON, CUT_OFF, ANSWERED, FAILED } Outcome;

static void
close_results(const KerfAgent *agent)
{
    kerf_window_close_room(agent->window);
    if (agent->instructions != NULL)
        kerf_instructions_flush(agent->instructions);
}

void
kerf_loop_resume_calls(const KerfLoop *loop)
{
    g_autoptr(cJSON) calls = kerf_calls_unfinished(loop->agent);
    kerf_window_open_room(loop->agent);
    GCancellable *tools = kerf_inbox_begin_step(loop->agent->inbox, loop->cancellable);
    kerf_calls_run(&(KerfBatch){ loop->agent, tools, .resumed = TRUE }, calls, NULL);
    kerf_inbox_end_step(loop->agent->inbox);
    close_results(loop->agent);
}

void
kerf_loop_attach_mentions(const KerfLoop *loop, gboolean resumed)
{
    kerf_window_open_room(loop->agent);
    kerf_user_calls_attach((KerfBatch){ loop->agent, loop->cancellable, .resumed = resumed });
    close_results(loop->agent);
}

gboolean
kerf_loop_may_go_on(const KerfLoop *loop, GError **error)
{
    return !g_cancellable_set_error_if_cancelled(loop->cancellable, error) &&
           kerf_history_check(loop->agent->history, error);
}

gboolean
kerf_loop_pause(KerfLoop *loop, const char *why, GError **error)
{
    loop->steps = 0;
    loop->limited = !kerf_budget_renew(loop->agent, why, loop->cancellable);
    return !loop->limited ||
           kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s Say \"continue\" to go on.", why);
}

/* A subagent has nobody to ask, so it reports how far it has come. */
static gboolean
check_budget(KerfLoop *loop, GError **error)
{
    g_autofree char *why = kerf_budget_spent(loop->agent, loop->steps);
    if (why == NULL || kerf_inbox_is_hurried(loop->agent->inbox))
        return TRUE;
    if (loop->agent->role == NULL)
        return kerf_loop_pause(loop, why, error);
    loop->limited = TRUE;
    return TRUE;
}

static void
take_news(const KerfLoop *loop)
{
    const KerfAgent *agent = loop->agent;
    if (agent->role != NULL)
        return;
    g_autofree char *ended = kerf_jobs_news(agent->jobs);
    kerf_history_note(agent->history, ended);
    for (cJSON *message; (message = kerf_inbox_take(agent->inbox)) != NULL;) {
        kerf_history_record(agent->history, message);
        kerf_loop_attach_mentions(loop, FALSE);
    }
    kerf_plan_tell(agent);
    kerf_toolset_tell_news(agent);
}

static Outcome
accept_answer(const KerfAgent *agent, const cJSON *reply)
{
    if (strcmp(kerf_json_get_string(reply, "stop", ""), "refusal") == 0)
        kerf_history_warn(agent->history, "The model refused to go on.");
    else if (*kerf_json_get_string(reply, "text", "") == '\0')
        kerf_history_warn(agent->history, "The model's reply was empty.");
    return ANSWERED;
}

static Outcome
follow_reply(KerfStep *step, const cJSON *reply)
{
    const KerfAgent *agent = step->batch.agent;
    const cJSON *calls = kerf_json_get(reply, "calls");
    gboolean cut = strcmp(kerf_json_get_string(reply, "stop", ""), "length") == 0;
    gboolean check_due = agent->role == NULL && kerf_plan_take_reply(agent, reply);
    gint64 plan = kerf_plan_version(agent);
    if (kerf_json_first(calls) != NULL) {
        KerfBatch batch = step->batch;
        batch.refusal = step->last ? "Not run: it was time to answer."
                        : cut
                            ? "Not run: the reply was cut off at the output limit, so this call "
                              "may be incomplete. Send it again, in smaller pieces if it is large."
                            : NULL;
        kerf_window_open_room(agent);
        kerf_calls_run(&batch, calls, &step->early);
        close_results(agent);
        if (step->last)
            return accept_answer(agent, reply);
        /* A new plan is the answer. */
        return cut ? CUT_OFF : kerf_plan_version(agent) != plan ? ANSWERED : GO_ON;
    }
    if (cut && !step->last) {
        kerf_history_note(agent->history,
                          "Your reply was cut off at the output limit. Go on from there.");
        return CUT_OFF;
    }
    return check_due && !step->last ? GO_ON : accept_answer(agent, reply);
}

static Outcome
take_step(KerfLoop *loop, KerfGuardrails *rails, GError **error)
{
    const KerfAgent *agent = loop->agent;
    GCancellable *tools = kerf_inbox_begin_step(agent->inbox, loop->cancellable);
    take_news(loop);
    KerfStep step = { { agent, tools, .rails = rails },
                      .last = loop->limited || kerf_inbox_is_hurried(agent->inbox) };
    if (step.last)
        kerf_history_note(
            agent->history,
            loop->limited
                ? "Your budget is spent. Call no more tools. Report what you have found, and what "
                  "is left."
                : "The user wants your answer now. Call no more tools in this reply: answer "
                  "with what you have, and say what is unfinished or unchecked.");
    g_autoptr(cJSON) reply = kerf_step_ask(&step, loop->cancellable, error);
    Outcome outcome = reply != NULL ? follow_reply(&step, reply) : FAILED;
    kerf_early_clear(&step.early);
    kerf_inbox_end_step(agent->inbox);
    loop->steps++;
    return outcome;
}

static gboolean
may_step(KerfLoop *loop, GError **error)
{
    kerf_inbox_park(loop->agent->inbox, loop->agent->history, loop->cancellable);
    return kerf_loop_may_go_on(loop, error) && check_budget(loop, error);
}

gboolean
kerf_loop_run(KerfLoop *loop, GError **error)
{
    g_autoptr(KerfGuardrails) rails = kerf_guardrails_new(loop->agent);
    for (int cuts = 0; may_step(loop, error);) {
        Outcome outcome = take_step(loop, rails, error);
        if (outcome == FAILED || outcome == ANSWERED)
            return outcome == ANSWERED && kerf_history_check(loop->agent->history, error);
        cuts = outcome == CUT_OFF ? cuts + 1 : 0;
        loop->limited =
            cuts > MAX_CONTINUATIONS
                ? !kerf_fail(error, KERF_ERROR_TOO_LARGE,
                             "The model keeps running into its output limit (max_output).")
                : !kerf_guardrails_check(rails, error);
        if (loop->limited)
            break;
    }
    return FALSE;
}
