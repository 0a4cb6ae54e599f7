/* extensions.h: a session's side of its extensions: which it loads, and what they may know of it.
 */
#pragma once

#include "session/query.h"

/* Makes the registry, with the services of all layers but the agent's. */
void kerf_extensions_open(KerfParts *parts);

/* The first sends no event. Both add sentences for the user to `notices`. */
void kerf_extensions_load(KerfParts *parts, GCancellable *cancellable, GPtrArray *notices);
void kerf_extensions_start(KerfParts *parts, GCancellable *cancellable, GPtrArray *notices);

/* The turn `reload`, and the control `switch_extension`. */
void kerf_extensions_reload(KerfParts *parts, const cJSON *command, GCancellable *cancellable);
cJSON *kerf_extensions_switch(const KerfQuery *query, GError **error);
