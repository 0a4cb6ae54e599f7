/* task.c: the tool that starts a subagent, and the one with which that says it is reporting. */
#include "base/text.h"
#include "tools.h"

#include <string.h>

static const KerfParam params[] = {
    { "prompt", KERF_PARAM_STRING, KERF_REQUIRED, "All that it will know", TASKS_NOT_EMPTY },
    { "description", KERF_PARAM_STRING, KERF_OPTIONAL, "A few words for the user", NULL },
    { "agent", KERF_PARAM_STRING, KERF_OPTIONAL, "Its kind", NULL },
};

static char *
task_run(KerfCall *call, GError **error)
{
    g_autoptr(cJSON) result =
        kerf_call_request(call, "agent.run",
                          kerf_json_object("prompt", tasks_argument(call, "prompt"), "description",
                                           tasks_argument(call, "description"), "agent",
                                           tasks_argument(call, "agent"), NULL),
                          error);
    if (result == NULL)
        return NULL;
    gboolean failed = kerf_json_get_bool(result, "failed", FALSE),
             limited = kerf_json_get_bool(result, "limited", FALSE),
             aborted = kerf_json_get_bool(result, "aborted", FALSE);
    const char *whole = kerf_json_get_string(result, "summary", "");
    g_autofree char *summary = kerf_call_spill(call, whole);
    g_autofree char *steps =
        kerf_text_count(kerf_json_get_int(result, "steps", 0), "step", "steps");
    kerf_call_set_summary(call, "%s%s",
                          aborted   ? "stopped after "
                          : limited ? "unfinished after "
                                    : "",
                          steps);
    kerf_call_set_data(call, kerf_json_object("summary", kerf_json_string(summary), "iterations",
                                              kerf_json_steal(result, "steps"), "reachedLimit",
                                              kerf_json_bool(limited), "incomplete",
                                              kerf_json_bool(failed || limited), "aborted",
                                              kerf_json_bool(aborted), "truncated",
                                              kerf_json_bool(strcmp(summary, whole) != 0), NULL));
    if (failed)
        kerf_call_set_failed(call);
    return g_strconcat(
        summary, limited && !failed ? "\n[It reached its limit before it had finished.]" : NULL,
        NULL);
}

static char *
begin_summary_run(KerfCall *call, GError **error)
{
    g_autoptr(cJSON) result = kerf_call_request(call, "agent.begin_summary", NULL, error);
    return result != NULL ? g_strdup("Write your report now.") : NULL;
}

const KerfTool tasks_task = {
    .name = "task",
    .summary = "Have a subagent work on a prompt in a context of its own, and get its report. "
               "Several in one reply run together.",
    .effect = KERF_EFFECT_STATE,
    .eager = TRUE,
    .subject = "description",
    TASKS_PARAMS(params),
    .run = task_run,
};

const KerfTool tasks_begin_summary = {
    .name = "begin_summary",
    .summary = "Say that you have finished, before you write your report.",
    .effect = KERF_EFFECT_STATE,
    .for_subagents = TRUE,
    .run = begin_summary_run,
};
