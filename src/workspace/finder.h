/* finder.h: finds a workspace's files and folders by a few letters of their paths. */
#pragma once

#include "base/json.h"
#include "workspace/workspace.h"

/* [{path}], best first, without what git ignores. Folders end in "/". An empty pattern lists from
 * the top down. Paths are spelled by kerf_text_visible, which `stat` reads back. */
cJSON *kerf_finder_find(KerfWorkspace *workspace, const char *pattern, guint limit,
                        GCancellable *cancellable, GError **error);
