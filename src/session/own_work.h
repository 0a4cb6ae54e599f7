/* own_work.h: which files are the session's doing, for a merge or a commit. */
#pragma once

#include "session/parts.h"

/* The paths that it has changed, in order, without build output and what has been undone. */
GPtrArray *kerf_own_work_paths(KerfParts *parts, GError **error);

/* Whether the file may hold secrets, or a rule guards reading it. */
gboolean kerf_own_work_is_private(KerfGate *gate, const char *path);
