/* hunks.h: applies a patch's hunks to a file's bytes. Does no I/O. */
#pragma once

#include "patch.h"

/* The new bytes. Lines that no hunk removes keep theirs. */
GString *files_hunks_apply(const GString *file, const GPtrArray *hunks, GError **error);
