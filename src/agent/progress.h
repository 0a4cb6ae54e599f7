/* progress.h: tells the front end how a subagent gets on, from that one's own events. Thread-safe.
 */
#pragma once

#include "agent/history.h"

typedef struct KerfProgress KerfProgress;

/* Takes `task`, the first `task` event, and sends it to the `parent`'s history. */
KerfProgress *kerf_progress_new(KerfHistory *parent, cJSON *task);
void kerf_progress_free(KerfProgress *progress);

/* A KerfEmitFunc for the subagent's history. */
void kerf_progress_take(cJSON *event, gpointer progress);

void kerf_progress_set_state(KerfProgress *progress, const char *state);

/* Its latest words and its calls, for when it has given no report. */
char *kerf_progress_recount(KerfProgress *progress);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfProgress, kerf_progress_free)
