#include "terminal/appearance.h"

#include "terminal/commands/groups.h"
#include "terminal/panes/themes.h"
#include "terminal/theme.h"

static void
run_theme(KerfApp *app, const char *arguments)
{
    g_autofree char *name = kerf_theme_fold(arguments);
    g_autoptr(GError) error = NULL;
    if (*name == '\0')
        kerf_themes_open(app);
    else if (!kerf_appearance_save_theme(app, name, &error))
        kerf_chat_say(app->chat, KERF_MESSAGE_WARNING, error->message);
}

static GStrv
complete_theme(G_GNUC_UNUSED KerfApp *app, const char *before)
{
    return *before == '\0' ? kerf_theme_names() : g_new0(char *, 1);
}

const KerfSlashCommand kerf_commands_appearance[] = {
    { "theme", "choose the colours", .run = run_theme, .usage = "[name]",
      .complete = complete_theme },
    { 0 },
};
