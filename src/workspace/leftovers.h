/* leftovers.h: what a worktree holds that no merge brings, and so goes when it is removed. */
#pragma once

#include "workspace/merge.h"

/* The id of its HEAD, if that is a commit made since it began which no branch or tag has; or NULL.
 */
char *kerf_leftovers_commit(const KerfWorktree *worktree, GCancellable *cancellable);

/* Its ignored files and folders by the origin's paths, sorted. Those of kerf itself, those that it
 * was given and those that `merge` covers are left out. */
GPtrArray *kerf_leftovers_files(const KerfWorktree *worktree, const KerfMerge *merge,
                                GCancellable *cancellable);
