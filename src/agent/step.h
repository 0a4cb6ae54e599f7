/* step.h: one reply of the model, with a compaction before it if the window needs one. */
#pragma once

#include "agent/calls.h"

typedef struct {
    KerfBatch batch; /* for the reply's calls */
    gboolean last;   /* the model is to call nothing */
    KerfEarly early;
    GString *text; /* what has streamed, to keep if the user aborts it */
} KerfStep;

/* The reply is on record when this returns it. The caller clears `early`. */
cJSON *kerf_step_ask(KerfStep *step, GCancellable *cancellable, GError **error);
