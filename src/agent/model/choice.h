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
    int hops; /* the servers that the request has come through */
} KerfChooser;

/* Whether models are called through `remote_provider`, whose server then resolves the names. */
gboolean kerf_choice_is_relayed(const KerfChooser *chooser);

/* Fails if they are, and says where keys and vendors are set up. */
gboolean kerf_choice_check_local(const KerfChooser *chooser, GError **error);

/* A setting's text, if it is meant for that server, and else NULL. What the user's file says is for
 * their own vendors, unless it names the server too. */
const char *kerf_choice_for_relay(const KerfChooser *chooser, const char *setting);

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
