#include "terminal/commands/groups.h"

static void
run_stop(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    if (!kerf_chat_stop(app->chat))
        kerf_app_flash(app, "Nothing is running.");
}

static void
run_quit(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_app_quit(app, 0);
}

const KerfSlashCommand kerf_commands_sessions[] = {
    { "stop", "stop the turn", .run = run_stop },
    { "quit", "leave; the session can be resumed", .run = run_quit },
    { "exit", "the same as /quit", .run = run_quit },
    { NULL },
};
