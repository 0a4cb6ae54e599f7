#include "terminal/commands/groups.h"
#include "terminal/panes/tasks.h"
#include "terminal/sessions.h"

static void
run_tasks(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_tasks_pane_open(app);
}

static void
run_now(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    if (app->chat->turn == KERF_TURN_NONE || app->chat->deaf) {
        kerf_app_flash(app, app->chat->turn == KERF_TURN_NONE
                                ? "Nothing is running."
                                : "The model is not answering a prompt. /stop ends this.");
        return;
    }
    kerf_link_send(app->chat->link, kerf_json_typed("now", NULL));
    kerf_app_flash(app, "The model is asked to answer with what it has.");
}

static void
run_clarify(KerfApp *app, const char *text)
{
    kerf_sessions_start_model_turn(
        app, kerf_json_typed("clarify", "text", *text ? kerf_json_string(text) : NULL, NULL));
}

static void
run_init(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_sessions_start_model_turn(app, kerf_json_typed("init", NULL));
}

static void
run_code_review(KerfApp *app, const char *branch)
{
    kerf_sessions_start_model_turn(
        app,
        kerf_json_typed("code_review", "branch", *branch ? kerf_json_string(branch) : NULL, NULL));
}

const KerfSlashCommand kerf_commands_work[] = {
    { "tasks", "show todos, subagents and background commands", .run = run_tasks },
    { "now", "have the model answer with what it has", .run = run_now },
    { "clarify", "have the model ask its questions first", run_clarify, .usage = "[prompt]" },
    { "code-review", "have a subagent review the diff, or a branch", run_code_review,
      .usage = "[branch]" },
    { "init", "have the model draft an AGENTS.md", .run = run_init },
    { 0 },
};
