#include "terminal/panes/extensions.h"
#include "terminal/commands/groups.h"
#include "terminal/panes/extension_panes.h"
#include "terminal/sessions.h"

static void
run_reload(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_sessions_reload(app);
}

static void
run_panes(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_extension_panes_open(app);
}

const KerfSlashCommand kerf_commands_extensions[] = {
    { "extensions", "switch extensions and their tools on and off", kerf_extensions_panel_open,
      .usage = "[filter]" },
    { "reload", "load the extensions afresh", .run = run_reload },
    { "panes", "read the extensions' panes in full", .run = run_panes },
    { 0 },
};
