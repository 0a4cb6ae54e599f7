/* excerpt.h: the lines around one line of a file of any size, in bounded memory. */
#pragma once

#include "base/json.h"
#include "workspace/workspace.h"

/* {first, text, more} or {binary}. `text` holds `line`, or else the last one, and ends each line
 * with \n alone. A very long line is cut and ends in "…". `path` is a result of `stat`. */
cJSON *kerf_excerpt_read(KerfWorkspace *workspace, const char *path, gint64 line,
                         GCancellable *cancellable, GError **error);
