/* blend.h: the three-way merge of one file's text. Does no I/O. */
#pragma once

#include "workspace/changeset.h"

/* NULL unless all three are text files. Unless it is `clean`, the result has conflict markers, in
 * which `ours` is the origin and `theirs` the worktree. */
GBytes *kerf_blend(const KerfImage *base, const KerfImage *ours, const KerfImage *theirs,
                   gboolean *clean);
