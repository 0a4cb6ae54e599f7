/* file.h: reads a whole file that others may have written, within a limit. */
#pragma once

#include <glib.h>

/* Its bytes and a NUL; `length` may be NULL. A pipe or a device is refused unread, and a file of
 * over `most_mb` megabytes with KERF_ERROR_TOO_LARGE. A missing one is KERF_ERROR_NOT_FOUND. */
char *kerf_file_read(const char *path, int most_mb, gsize *length, GError **error);
