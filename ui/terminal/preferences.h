/* preferences.h: the user's settings as the screen sees them. For the main thread. */
#pragma once

#include "base/settings.h"

/* Borrows both until kerf_preferences_close. */
void kerf_preferences_open(const KerfSettings *settings, const cJSON *flags);
void kerf_preferences_close(void);

/* Both are valid until the next change. */
const cJSON *kerf_preferences(void);
const KerfSettings *kerf_preferences_settings(void);

/* Saves a value in the user's file, as kerf_settings_save does, and reads the settings again. */
gboolean kerf_preferences_set(const char *name, const char *text, GError **error);

/* For when the engine has changed that file. */
gboolean kerf_preferences_reload(GError **error);
