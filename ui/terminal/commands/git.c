#include "base/json.h"
#include "terminal/commands/groups.h"
#include "terminal/sessions.h"

static const char *const merge_ways[] = { "conflicts", "discard", NULL };

static void
run_commit(KerfApp *app, const char *hint)
{
    if (kerf_sessions_require_idle(app))
        kerf_chat_start_turn(app->chat,
                             kerf_json_typed("commit", "hint", kerf_json_string(hint), NULL));
}

static void
run_merge(KerfApp *app, const char *way)
{
    if (*way != '\0' && !g_strv_contains(merge_ways, way))
        kerf_app_flash(app, "/merge takes conflicts, discard, or nothing.");
    else if (kerf_sessions_require_idle(app))
        kerf_chat_start_turn(
            app->chat,
            kerf_json_typed("merge", way, *way != '\0' ? kerf_json_bool(TRUE) : NULL, NULL));
}

static GStrv
complete_merge(G_GNUC_UNUSED KerfApp *app, const char *before)
{
    return *before == '\0' ? g_strdupv((char **)merge_ways) : g_new0(char *, 1);
}

const KerfSlashCommand kerf_commands_git[] = {
    { "commit", "commit this session's changes", run_commit, .usage = "[hint]" },
    { "merge", "bring a worktree's changes back", run_merge, "[conflicts|discard]",
      .complete = complete_merge },
    { 0 },
};
