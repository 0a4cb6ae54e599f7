/* status.h: asks git how the workspace differs from HEAD, without writing to the repository. */
#pragma once

#include "base/json.h"
#include "workspace/workspace.h"

/* {repository, files: [{path, status}]}, as docs/session.md describes. */
cJSON *kerf_status_read(KerfWorkspace *workspace, GCancellable *cancellable, GError **error);

/* The records of one `git status --porcelain=v2 -z --branch`, with ignored paths and no renames. */
GString *kerf_status_porcelain(KerfWorkspace *workspace, GCancellable *cancellable, GError **error);

/* The path in one of those records, from the top of the working tree. Borrowed; NULL if it has
 * none. */
const char *kerf_status_path(const char *record);
