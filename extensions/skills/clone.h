/* clone.h: fetches a repository's files without running anything that it names. */
#pragma once

#include <kerf/tool.h>

/* `scratch` is an empty folder, and `tree` a new one within it for the files. `branch` may be NULL.
 */
gboolean clone_fetch(KerfCall *call, const char *url, const char *branch, const char *scratch,
                     const char *tree, GError **error);
