#include "terminal/appearance.h"

#include "terminal/preferences.h"
#include "terminal/terminfo.h"
#include "terminal/theme.h"
#include "terminal/tty.h"

static void
apply_theme(KerfApp *app)
{
    const char *name = kerf_json_get_string(kerf_preferences(), "theme", KERF_DEFAULT_THEME);
    KerfTheme theme = *kerf_style_default_theme();
    g_autoptr(GError) error = NULL;
    if (!kerf_theme_load(name, &theme, NULL, &error))
        kerf_chat_say(app->chat, KERF_MESSAGE_WARNING, error->message);
    kerf_style_set_theme(&theme);
}

void
kerf_appearance_apply(KerfApp *app)
{
    const cJSON *preferences = kerf_preferences();
    kerf_tty_set_mouse(kerf_json_get_bool(preferences, "mouse", TRUE));
    kerf_style_set_depth(kerf_terminfo_depth(kerf_json_get_string(preferences, "colours", "auto")));
    apply_theme(app);
}
