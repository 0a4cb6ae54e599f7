/* committing.h: makes one commit of some files, in steps. What is shown is a tree that git already
 * holds, and that tree is what gets committed. All of it runs in the sandbox. */
#pragma once

#include "workspace/workspace.h"

typedef struct {
    KerfWorkspace *workspace; /* borrowed */
    char *top;
    char *parent;   /* NULL for the first commit */
    char *branch;   /* NULL if HEAD is detached */
    char *subjects; /* of the latest commits, one a line */
    char *tree;     /* from kerf_committing_stage on, as is the next */
    KerfChangeset *changes;
    GHashTable *uncommitted; /* names */
} KerfCommitting;

/* Fails, saying why, if no commit can be made here now. */
KerfCommitting *kerf_committing_new(KerfWorkspace *workspace, GCancellable *cancellable,
                                    GError **error);
void kerf_committing_free(KerfCommitting *committing);

/* Whether the canonical `path` is in the repository, is not ignored, and may differ from HEAD. */
gboolean kerf_committing_covers(const KerfCommitting *committing, const char *path);

/* Takes those `paths` as they are now. The user's index is not touched. */
gboolean kerf_committing_stage(KerfCommitting *committing, const GPtrArray *paths,
                               GCancellable *cancellable, GError **error);

/* Runs a command that runs hooks, with what the agent's commands can reach. */
typedef struct {
    gboolean (*run)(const KerfCommand *command, KerfExit *exit, gpointer data, GError **error);
    KerfBytesFunc on_output;
    gpointer data;
} KerfHookRunner;

/* Returns the new commit's id. */
char *kerf_committing_finish(KerfCommitting *committing, const char *message,
                             const KerfHookRunner *hooks, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfCommitting, kerf_committing_free)
