/* write.h: the only code that writes a workspace's files.
 *
 * New content goes to temporary files first, so a full disk or a crash leaves no file half
 * written. `id` names them, so that they can be found again after a crash. */
#pragma once

#include "workspace/changeset.h"

/* Makes the temporary files. */
gboolean kerf_write_prepare(const KerfChangeset *changeset, const char *id, GError **error);

/* Fails with KERF_ERROR_CONFLICT if any path no longer holds its `before`. */
gboolean kerf_write_verify(const KerfChangeset *changeset, GError **error);

/* Puts everything in place. After a failure only some of it is. */
gboolean kerf_write_commit(const KerfChangeset *changeset, const char *id, GError **error);

/* Removes the temporary files that are left. */
void kerf_write_clean(const KerfChangeset *changeset, const char *id);

/* Takes back whatever part of it was committed. Paths that hold something else again stay so. */
gboolean kerf_write_roll_back(const KerfChangeset *changeset, const char *id, GError **error);
