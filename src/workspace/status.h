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

/* The same for the id of HEAD. */
const char *kerf_status_head(const char *record);

/* Adds to the set `names`, which owns its keys, all in the repository that is neither committed nor
 * ignored. `head` starts NULL, and stays so before the first commit. */
gboolean kerf_status_names(KerfWorkspace *workspace, GHashTable *names, char **head,
                           GCancellable *cancellable, GError **error);
