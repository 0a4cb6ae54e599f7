/* merge.h: works out what a worktree has that its origin lacks, as a change to the origin's files.
 */
#pragma once

#include "workspace/worktree.h"

typedef struct {
    KerfChangeset *changeset;
    GPtrArray *conflicts; /* the origin's paths that both sides changed, in ways that do not fit */
    GPtrArray
        *stranded; /* and those that cannot be written: repositories, or something is in the way */
    KerfChangeset *own; /* by the origin's paths, what the worktree did since the baseline */
} KerfMerge;

/* `written` has the worktree's paths that count even if git ignores them. Conflicts are left out,
 * unless `bold`: then text gets conflict markers, and for the rest the worktree's side is taken. */
KerfMerge *kerf_merge_new(const KerfWorktree *worktree, const GPtrArray *written, gboolean bold,
                          GCancellable *cancellable, GError **error);
void kerf_merge_free(KerfMerge *merge);

gboolean kerf_merge_is_empty(const KerfMerge *merge);

/* Notes how much of it the origin now has, so that the next merge brings only the rest. `turn` is
 * that of the origin's undo record. `edited` is the set of changes that the user rewrote and took
 * whole. */
gboolean kerf_merge_settle(const KerfMerge *merge, const KerfWorktree *worktree, const char *turn,
                           GHashTable *edited, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfMerge, kerf_merge_free)
