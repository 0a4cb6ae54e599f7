/* worktree_fill.h: gives a new worktree the files that the user sees in its origin. They are copied
 * and not checked out, so no filter runs. */
#pragma once

#include "workspace/worktree.h"

/* Adds to the set `unseen` the files that it copied although git ignores them. */
gboolean kerf_worktree_fill(const KerfWorktree *worktree, GHashTable *unseen,
                            GCancellable *cancellable, GError **error);

/* Saves the first layer of its baseline, once it has an index. */
gboolean kerf_worktree_mark_start(const KerfWorktree *worktree, GHashTable *unseen,
                                  GCancellable *cancellable, GError **error);
