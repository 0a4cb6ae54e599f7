/* capture.h: runs one of kerf's own helpers, such as git, in the read-only sandbox. */
#pragma once

#include "workspace/workspace.h"

/* Returns what it printed, cut at about `limit` bytes. It fails, with the first line of what the
 * program said, unless that exits with 0 within 30 seconds. */
GString *kerf_capture(KerfWorkspace *workspace, const char *const *argv, gsize limit,
                      GCancellable *cancellable, GError **error);

/* The NUL-ended records of `output`, borrowed from it. One that was cut short is left out. */
GPtrArray *kerf_capture_records(const GString *output);

typedef struct {
    const char *const *argv;
    const char *const *env; /* as in runner.h */
    const char *cwd;
    gsize limit;
    int worst_code; /* the highest exit code that is no failure */
    const char *const *layers;
    gboolean writes;  /* it may change what commands may, and has no time limit */
    const char *name; /* for errors; NULL for argv[0] */
} KerfHelper;

GString *kerf_capture_helper(KerfWorkspace *workspace, const KerfHelper *helper,
                             GCancellable *cancellable, GError **error);
