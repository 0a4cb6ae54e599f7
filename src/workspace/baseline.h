/* baseline.h: the files of a worktree as its origin last had them, where that is not as in the
 * commit that it was made from. They are kept in layers: one from the start, and one for each
 * merge, so that a merge can be undone. Names are from the top of the working tree. */
#pragma once

#include "workspace/changeset.h"

/* The first layer. The others are named by their turn. */
#define KERF_BASELINE_START "0"

/* Each path in `images` is "/" and a name, and its `after` is what the layer holds. */
gboolean kerf_baseline_add(const char *folder, const char *layer, const KerfChangeset *images,
                           GError **error);

void kerf_baseline_drop(const char *folder, const char *layer);

/* Maps each name to the path of its latest copy, which is missing if the file was. */
GHashTable *kerf_baseline_read(const char *folder, GError **error);
