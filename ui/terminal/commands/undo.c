#include "base/json.h"
#include "terminal/commands/groups.h"
#include "terminal/panes/review.h"
#include "terminal/panes/timeline.h"
#include "terminal/sessions.h"

static void
run_undo(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    if (kerf_sessions_require_idle(app))
        kerf_chat_start_turn(app->chat, kerf_json_typed("undo", NULL));
}

static void
run_redo(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    if (kerf_sessions_require_idle(app))
        kerf_chat_start_turn(app->chat, kerf_json_typed("redo", NULL));
}

static void
run_checkpoint(KerfApp *app, const char *name)
{
    if (kerf_sessions_require_idle(app))
        kerf_link_send(app->chat->link,
                       kerf_json_typed("checkpoint", "name", kerf_json_string(name), NULL));
}

static void
run_rollback(KerfApp *app, const char *name)
{
    if (*name == '\0')
        kerf_timeline_open(app);
    else if (kerf_sessions_require_idle(app))
        kerf_chat_start_turn(app->chat,
                             kerf_json_typed("rewind", "checkpoint", kerf_json_string(name), NULL));
}

static void
on_diff(const cJSON *result, const char *error, gpointer user_data)
{
    KerfApp *app = user_data;
    const cJSON *files = kerf_json_get(result, "files");
    gboolean partial = kerf_json_get_bool(result, "partial", FALSE);
    if (error != NULL)
        kerf_app_flash(app, "%s", error);
    else if (kerf_json_first(files) == NULL)
        kerf_app_flash(app, partial ? "No change by this session is on record."
                                    : "This session has changed no file.");
    else
        kerf_review_open(
            app, partial ? "This session's changes, as far as recorded" : "This session's changes",
            files);
}

static void
run_diff(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_link_query(app->chat->link, kerf_json_typed("session_diff", NULL), on_diff, app);
}

const KerfSlashCommand kerf_commands_undo[] = {
    { "diff", "show all that this session has changed", .run = run_diff },
    { "undo", "take back the last turn's file changes", .run = run_undo },
    { "redo", "make undone changes again", .run = run_redo },
    { "checkpoint", "name this point, to come back to", run_checkpoint, .usage = "[name]" },
    { "rollback", "go back to a checkpoint, or open the timeline", run_rollback,
      .usage = "[name]" },
    { 0 },
};
