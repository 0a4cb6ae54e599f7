/* diff.h: shows changes as the diffs of docs/session.md. */
#pragma once

#include "base/json.h"
#include "workspace/workspace.h"

cJSON *kerf_diff_images(const char *name, const KerfImage *before, const KerfImage *after);

/* One diff for each file, link and empty folder. */
cJSON *kerf_diff_changeset(const KerfWorkspace *workspace, const KerfChangeset *changeset);

/* One diff as unified text; empty if nothing changed. */
char *kerf_diff_print(const cJSON *diff, const char *old_name, const char *new_name);
