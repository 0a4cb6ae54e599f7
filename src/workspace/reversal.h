/* reversal.h: works out how to take changes back from the files as they are now. */
#pragma once

#include "workspace/changeset.h"

typedef struct {
    KerfChangeset *changeset;
    GPtrArray *disturbed; /* paths that someone else has changed since */
    GPtrArray *lost;      /* paths that cannot be restored */
    gboolean spares_git;  /* git's own data changed too, and is left as it is */
} KerfReversal;

/* Disturbed paths are left out, unless `bold`. Then the others' changes are kept where the two can
 * be merged, and overwritten where they cannot. */
KerfReversal *kerf_reversal_new(const KerfChangeset *sum, gboolean bold, GError **error);
void kerf_reversal_free(KerfReversal *reversal);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfReversal, kerf_reversal_free)
