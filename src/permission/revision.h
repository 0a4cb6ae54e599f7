/* revision.h: what an answer's `amend` and `take` make of a proposed change. Does no I/O. */
#pragma once

#include "base/json.h"
#include "workspace/workspace.h"

typedef struct {
    KerfChangeset *changeset; /* NULL if it is just what was proposed */
    char *report;             /* for the model */
} KerfRevision;

/* `revision` starts zeroed. */
gboolean kerf_revision_read(KerfRevision *revision, const KerfWorkspace *workspace,
                            const KerfChangeset *proposed, const cJSON *answer, GError **error);
void kerf_revision_clear(KerfRevision *revision);

/* The change that writes the file that a diff calls `path`. */
KerfChange *kerf_revision_find(const KerfWorkspace *workspace, const KerfChangeset *changeset,
                               const char *path, GError **error);

/* A copy of `proposed` with the content that `amend`, which may be NULL, gives. */
KerfChangeset *kerf_revision_amend(const KerfWorkspace *workspace, const KerfChangeset *proposed,
                                   const cJSON *amend, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KerfRevision, kerf_revision_clear)
