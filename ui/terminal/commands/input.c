#include "base/json.h"
#include "terminal/commands/groups.h"
#include "terminal/input/paste.h"
#include "terminal/preferences.h"

static void
run_vi(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    gboolean wanted = !kerf_json_get_bool(kerf_preferences(), "vi", FALSE);
    g_autoptr(GError) error = NULL;
    if (kerf_preferences_set("vi", wanted ? "true" : "false", &error))
        kerf_app_flash(app, "vi's keys are %s.", wanted ? "on" : "off");
    else
        kerf_app_flash(app, "%s", error->message);
}

static void
run_paste(KerfApp *app, G_GNUC_UNUSED const char *arguments)
{
    kerf_paste_start(app);
}

const KerfSlashCommand kerf_commands_input[] = {
    { "paste", "paste the clipboard's image or text", .run = run_paste },
    { "vi", "turn vi's keys on or off", .run = run_vi },
    { 0 },
};
