#include "terminal/preferences.h"

static struct {
    const KerfSettings *current;
    KerfSettings *reloaded;
    const cJSON *flags;
} preferences;

void
kerf_preferences_open(const KerfSettings *settings, const cJSON *flags)
{
    preferences.current = settings;
    preferences.flags = flags;
}

void
kerf_preferences_close(void)
{
    g_clear_pointer(&preferences.reloaded, kerf_settings_free);
    preferences.current = NULL;
}

const cJSON *
kerf_preferences(void)
{
    return preferences.current != NULL ? kerf_settings_values(preferences.current) : NULL;
}

const KerfSettings *
kerf_preferences_settings(void)
{
    return preferences.current;
}

gboolean
kerf_preferences_reload(GError **error)
{
    KerfSettings *fresh = kerf_settings_load(preferences.flags, error);
    if (fresh == NULL)
        return FALSE;
    kerf_preferences_close();
    preferences.current = preferences.reloaded = fresh;
    return TRUE;
}

gboolean
kerf_preferences_set(const char *name, const char *text, GError **error)
{
    return kerf_settings_save(name, text, error) && kerf_preferences_reload(error);
}
