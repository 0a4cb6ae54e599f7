/* folders.h: makes a changeset that was put together file by file fit the folders on disk. */
#pragma once

#include "workspace/changeset.h"

/* Adds missing folders, and keeps those that would not end up empty. What then cannot be written
 * is left unchanged, and a copy of its path is added to `lost`. */
void kerf_folders_mend(KerfChangeset *changeset, GPtrArray *lost);
