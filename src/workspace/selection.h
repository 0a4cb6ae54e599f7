/* selection.h: some of the parts of a changeset, and the changeset that they make. Does no I/O. */
#pragma once

#include "workspace/diff.h"

typedef struct {
    const cJSON *diff;
    KerfDiffEntry entry;
    gboolean has_own_part; /* apart from those hunks: the rename, the mode, or else all of it */
    gboolean own_taken;
    int n_hunks; /* that can be chosen one by one */
    gboolean *hunks_taken;
} KerfSelectedFile;

typedef struct {
    const KerfWorkspace *workspace;
    const KerfChangeset *changeset;
    cJSON *diffs;
    KerfSelectedFile *files;
    int n_files;
} KerfSelection;

/* `take` is that member of an `answer`; NULL takes everything. Borrows the first two. */
KerfSelection *kerf_selection_new(const KerfWorkspace *workspace, const KerfChangeset *changeset,
                                  const cJSON *take, GError **error);
void kerf_selection_free(KerfSelection *selection);

/* Folders come and go with what they hold. Fails if a part needs one that was left. */
KerfChangeset *kerf_selection_changeset(const KerfSelection *selection, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfSelection, kerf_selection_free)
