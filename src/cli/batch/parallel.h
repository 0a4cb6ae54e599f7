/* parallel.h: has GNU Parallel run a batch's tasks. */
#pragma once

#include "base/json.h"

typedef struct {
    cJSON *plan; /* as in roles.h, but for its lifeline. `hosts` maps host1 and so on to each */
    GPtrArray *tasks; /* those to run */
    guint jobs;       /* at once, on each machine */
    guint all;        /* with those that are done already */
} KerfParallelRun;

/* Tells of each task as it ends, and returns once no process of the batch is left here. */
gboolean kerf_parallel_run(const KerfParallelRun *run, GError **error);
