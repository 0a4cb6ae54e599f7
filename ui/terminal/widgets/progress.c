#include "terminal/widgets/progress.h"

#include "base/text.h"
#include "terminal/widgets/hints.h"

enum { LONGEST_DOING = 300 };

static gboolean
is_in(const cJSON *task, const char *state)
{
    return g_str_equal(kerf_json_get_string(task, "state", ""), state);
}

gboolean
kerf_task_is_agent(const cJSON *task)
{
    return g_str_equal(kerf_json_get_string(task, "kind", ""), "agent");
}

gboolean
kerf_task_has_ended(const cJSON *task)
{
    return is_in(task, "done") || is_in(task, "failed") || is_in(task, "stopped");
}

const char *
kerf_task_noun(const cJSON *task)
{
    return kerf_task_is_agent(task) ? "Subagent" : "Background command";
}

void
kerf_progress_add_mark(KerfLine *line, const cJSON *task, gboolean animated)
{
    if (is_in(task, "done"))
        kerf_line_add(line, KERF_STYLE_SUCCESS, "✓ ");
    else if (is_in(task, "failed"))
        kerf_line_add(line, KERF_STYLE_ERROR, "✗ ");
    else if (is_in(task, "stopped") || is_in(task, "queued"))
        kerf_line_add(line, KERF_STYLE_DETAIL, is_in(task, "stopped") ? "⊘ " : "○ ");
    else if (!kerf_task_is_agent(task))
        kerf_line_add(line, KERF_STYLE_ACCENT, "$ ");
    else
        kerf_line_printf(line, KERF_STYLE_ACCENT, "%s ", animated ? kerf_hint_spinner() : "●");
}

static void
add_agent_state(KerfLine *line, const cJSON *task, gboolean in_full)
{
    gint64 steps = kerf_json_get_int(task, "steps", 0);
    gint64 tokens = kerf_json_get_int(task, "tokens", 0);
    g_autofree char *count = kerf_text_count(steps, "step", "steps");
    g_autofree char *amount = kerf_hint_amount(tokens);
    if (!kerf_task_has_ended(task) && kerf_json_get(task, "retry") != NULL)
        kerf_line_add(line, KERF_STYLE_WARNING, "retrying");
    else if (is_in(task, "running"))
        kerf_line_add(line, KERF_STYLE_DETAIL, steps > 0 ? count : "starting");
    else
        kerf_line_add(line, KERF_STYLE_DETAIL,
                      is_in(task, "summary") ? "summing up"
                                             : kerf_json_get_string(task, "state", ""));
    if (in_full && steps > 0 && (!is_in(task, "running") || kerf_json_get(task, "retry")))
        kerf_line_printf(line, KERF_STYLE_DETAIL, "  %s", count);
    if (tokens > 0)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "  %s%s", amount, in_full ? " tokens" : "");
}

void
kerf_progress_add_state(KerfLine *line, const cJSON *task, gboolean in_full)
{
    if (kerf_task_is_agent(task))
        add_agent_state(line, task, in_full);
    else if (is_in(task, "failed") && kerf_json_get(task, "exit_code") != NULL)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "exit %d",
                         (int)kerf_json_get_int(task, "exit_code", 0));
    else if (in_full || !is_in(task, "running"))
        kerf_line_add(line, KERF_STYLE_DETAIL, kerf_json_get_string(task, "state", ""));
}

void
kerf_progress_add_doing(KerfLine *line, const cJSON *task)
{
    const char *retry = kerf_json_get_string(task, "retry", NULL);
    const char *text = retry != NULL ? retry : kerf_json_get_string(task, "doing", NULL);
    if (text == NULL || kerf_task_has_ended(task))
        return;
    g_autofree char *headline = kerf_text_headline(text, LONGEST_DOING);
    kerf_line_printf(line, retry != NULL ? KERF_STYLE_WARNING : KERF_STYLE_DETAIL, "  %s",
                     headline);
}
