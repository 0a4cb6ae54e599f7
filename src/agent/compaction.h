/* compaction.h: puts a summary in the place of the older messages that the model sees. */
#pragma once

#include "agent/agent.h"

typedef enum { KERF_COMPACT_AUTO, KERF_COMPACT_OVERFLOW, KERF_COMPACT_MANUAL } KerfCompaction;

/* Fails with KERF_ERROR_NOT_FOUND, and without an event, if too little could be cut. Any failure
 * leaves the history as it was. `focus` may be NULL. */
gboolean kerf_compact(const KerfAgent *agent, KerfCompaction reason, const char *focus,
                      GCancellable *cancellable, GError **error);
