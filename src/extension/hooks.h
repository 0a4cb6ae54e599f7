/* hooks.h: tells extensions, and the user's shell hooks, of the events in docs/hooks.md. */
#pragma once

#include "extension/registry.h"

/* Whether anybody listens, for an event that is costly to make. */
gboolean kerf_hooks_want(KerfRegistry *registry, const char *name);

/* Runs each hook in turn. Their modified* members change `event`, which may be NULL. Returns their
 * other answers, taken together: {skip?, reason?, summary?, append*?, symbols?, diagnostics?}. */
cJSON *kerf_hooks_fire(KerfRegistry *registry, KerfTicket *ticket, guint depth, const char *name,
                       cJSON *event);

/* The same outside a turn, where hooks change nothing and ask nothing. `only` may be NULL for all.
 */
void kerf_hooks_announce(KerfRegistry *registry, KerfMember *only, const char *name, cJSON *event,
                         GCancellable *cancellable);

/* Adds a sentence for each fault in the setting `hooks`. */
void kerf_hooks_check(const cJSON *settings, GPtrArray *notices);
