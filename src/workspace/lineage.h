/* lineage.h: how the paths of one of kerf's worktrees answer to those of its origin. */
#pragma once

/* All canonical. A top is the root of a working tree, which may be above the workspace. */
typedef struct {
    char *origin, *origin_top, *top;
} KerfLineage;

/* `lineage` may be NULL in both, for a workspace that is no worktree. */

/* The origin's root, or else `fallback`. Borrowed. */
const char *kerf_lineage_origin(const KerfLineage *lineage, const char *fallback);

/* The worktree's counterpart of `path`, or a copy of `path` if that is not the origin's. */
char *kerf_lineage_carry(const KerfLineage *lineage, const char *path);
