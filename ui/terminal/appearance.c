#include "terminal/appearance.h"

#include "terminal/actions.h"
#include "terminal/preferences.h"
#include "terminal/terminfo.h"
#include "terminal/theme.h"
#include "terminal/tty.h"

/* Takes `text`. A fault that stays is not told again when another setting changes. */
static void
warn_if_new(KerfApp *app, char **told, char *text)
{
    if (*text != '\0' && g_strcmp0(*told, text) != 0)
        kerf_chat_say(app->chat, KERF_MESSAGE_WARNING, text);
    g_free(*told);
    *told = text;
}

static void
apply_theme(KerfApp *app)
{
    static char *told;
    const char *name = kerf_json_get_string(kerf_preferences(), "theme", KERF_DEFAULT_THEME);
    KerfTheme theme = *kerf_style_default_theme();
    g_autoptr(GError) error = NULL;
    gboolean loaded = kerf_theme_load(name, &theme, NULL, &error);
    warn_if_new(app, &told,
                loaded ? g_strdup("")
                       : g_strconcat(error->message, " Using the terminal's colours.", NULL));
    kerf_style_set_theme(&theme);
    kerf_tty_ask_backdrop();
}

static void
apply_keys(KerfApp *app)
{
    static char *told;
    g_auto(GStrv) warnings = kerf_actions_bind(kerf_json_get(kerf_preferences(), "keys"));
    warn_if_new(app, &told, g_strjoinv("\n", warnings));
}

void
kerf_appearance_apply(KerfApp *app)
{
    const cJSON *preferences = kerf_preferences();
    kerf_tty_set_mouse(kerf_json_get_bool(preferences, "mouse", TRUE));
    kerf_style_set_depth(kerf_terminfo_depth(kerf_json_get_string(preferences, "colours", "auto")));
    apply_theme(app);
    apply_keys(app);
}

gboolean
kerf_appearance_save_theme(KerfApp *app, const char *name, GError **error)
{
    KerfTheme theme;
    if (!kerf_theme_load(name, &theme, NULL, error) || !kerf_preferences_set("theme", name, error))
        return FALSE;
    apply_theme(app);
    kerf_app_flash(app, "The theme is now %s.", name);
    return TRUE;
}
