/* restore.h: takes recorded changes back, as a call of the user's own that shows its diff and asks.
 */
#pragma once

#include "session/parts.h"

typedef struct {
    const char *name; /* "undo", "redo" or "rewind" */
    const char *subject;
    const cJSON *plan; /* from the ledger; not empty */
    gboolean unspoken; /* the model is about to forget the changes, so need not be told */
} KerfRestore;

/* Returns FALSE if nothing was restored. What went wrong is in the call's result. */
gboolean kerf_restore_run(KerfParts *parts, const KerfRestore *restore, GCancellable *cancellable);

/* Says what `labels` admit that they lack. */
void kerf_restore_tell_gaps(KerfParts *parts, const cJSON *labels);

/* What the model should be told of undos and redos since the latest prompt, or NULL. */
char *kerf_restore_note(KerfParts *parts);
