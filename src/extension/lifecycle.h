/* lifecycle.h: loads, starts, switches and stops a registry's extensions. Thread-safe. */
#pragma once

#include "extension/registry.h"

/* Takes in the extensions in `folders`, adding a sentence to `notices` for each that cannot be
 * used. `settings` is copied. */
void kerf_lifecycle_load(KerfRegistry *registry, const char *const *folders, const cJSON *settings,
                         GCancellable *cancellable, GPtrArray *notices);

/* Tells them that the session starts. */
void kerf_lifecycle_start(KerfRegistry *registry, GCancellable *cancellable);

/* Stops them all, and waits for their workers. */
void kerf_lifecycle_unload(KerfRegistry *registry);

/* Switches the extension with this id, or else the tool, for this session. */
gboolean kerf_lifecycle_switch(KerfRegistry *registry, const char *id, const char *tool,
                               gboolean on, GCancellable *cancellable, GError **error);
