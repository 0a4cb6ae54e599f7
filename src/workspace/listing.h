/* listing.h: a folder's entries in the order that people read them. */
#pragma once

#include "base/json.h"
#include "workspace/workspace.h"

/* {entries: [{name, kind}], more}: the first `limit`, folders first and without .git, and how many
 * follow them. Names are spelled by kerf_text_visible. `path` is a result of `stat`. */
cJSON *kerf_listing_read(KerfWorkspace *workspace, const char *path, guint limit, GError **error);
