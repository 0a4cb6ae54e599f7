/* choice.h: from a model's name, such as qwen3@ollama or a preset's, to the settings that call it.
 */
#pragma once

#include "base/settings.h"

#include <gio/gio.h>

/* All borrowed. */
typedef struct {
    const KerfSettings *settings;
    const cJSON *vendors;
    const char *first; /* the name that the session began with, or NULL */
    const char *session;
    GCancellable *cancellable;
} KerfChooser;

/* The session's settings with those of that model, and with its `vendor` if it has one. */
cJSON *kerf_choice_resolve(const KerfChooser *chooser, const char *wanted, GError **error);

/* The same for a server alone: a vendor's, or if that is NULL the one that the settings name. `key`
 * is NULL, or stands in for the vendor's. */
cJSON *kerf_choice_server(const KerfChooser *chooser, const cJSON *vendor, const char *key,
                          GError **error);

/* The name to begin with: that of the settings, or else the default model of the first vendor whose
 * variable holds a key, or NULL. It never leads away from an address that came with it. */
char *kerf_choice_first(const KerfChooser *chooser, GPtrArray *notices);

/* Makes `wanted`, which has been resolved, the default in the user's settings. */
gboolean kerf_choice_save(const KerfChooser *chooser, const char *wanted, GError **error);
