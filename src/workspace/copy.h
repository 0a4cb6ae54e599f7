/* copy.h: copies files into kerf's own folders. */
#pragma once

#include "workspace/changeset.h"

/* What `path` holds. A file over `largest` bytes is not read, and the image refers to it. */
gboolean kerf_copy_take(const char *path, gint64 largest, KerfImage *image, GError **error);

/* Makes `path`, which is not there yet, and the folders above it. Only a file, a link or a folder
 * is made. */
gboolean kerf_copy_put(const char *path, const KerfImage *image, GError **error);
