/* secrets.h: which files are taken to hold keys and passwords. */
#pragma once

#include "workspace/workspace.h"

/* `path` is absolute, with links resolved. */
gboolean kerf_is_secret(KerfWorkspace *workspace, const char *path, KerfKind kind);
