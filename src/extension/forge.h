/* forge.h: compiles an extension that is one C file. */
#pragma once

#include "workspace/workspace.h"

/* Returns the path of the shared object, which is kept in the state folder until the file or a
 * header beside it changes. The error has the compiler's words. */
char *kerf_forge_build(KerfWorkspace *workspace, const char *source, GCancellable *cancellable,
                       GError **error);
