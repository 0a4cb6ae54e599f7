/* stage.h: runs a command over an overlay, so that what it changed can be judged before any of it
 * reaches the workspace. docs/permissions.md has the rules. */
#pragma once

#include "workspace/workspace.h"

struct KerfStage {
    gboolean ran;
    KerfExit exit;
    char *obstacle; /* why staging did not work for this command, or NULL */
    char *conflict; /* NULL, or a path that someone else changed as well while it ran */

    /* Those that are not bulk need a yes, and so do `losses` and `git`. */
    KerfChangeset *changes;
    GPtrArray *losses;   /* ignored files that it deletes and kerf did not make; borrowed paths */
    GPtrArray *git;      /* lines that sum up its changes to git's refs and metadata */
    guint ignored;       /* how many other ignored files it changes */
    GPtrArray *left_out; /* the paths of sockets and pipes that it made */
};

/* As `stage` in workspace.h. `folders` are those that a command can change, none inside another. */
KerfStage *kerf_stage_run(KerfWorkspace *workspace, const char *const *folders,
                          const KerfCommand *command, KerfSiftFunc sift, gpointer data,
                          GCancellable *cancellable, GError **error);
void kerf_stage_free(KerfStage *stage);

/* Frees just the members above, for a stage that is kept elsewhere. */
void kerf_stage_clear(KerfStage *stage);

/* Those of its changes that freshening may alter. */
GPtrArray *kerf_stage_indexes(const KerfStage *stage);

/* For just before its changes are applied. Editors and prompts run `git status`, which rewrites
 * the index; if that has changed only the times in it, it is then no conflict. */
void kerf_stage_freshen(KerfStage *stage);

/* Removes the stages of kerfs that have died. */
void kerf_stage_sweep(void);

/* `lead`, the first few of `names`, and how many more there are. */
char *kerf_stage_list(const char *lead, const GPtrArray *names);
