/* blobs.h: keeps a record's large members and images in files of their own, named by SHA-256, so
 * that the session file stays quick to read. They are in the subfolder `id` of the open folder
 * `sessions`.
 */
#pragma once

#include "base/json.h"

/* The line to write for `record`, without a newline. On failure errno says why. New files are
 * noted for kerf_sync_now, by their paths in the workspace `root`. */
char *kerf_blobs_pack(const char *root, int sessions, const char *id, const cJSON *record);

/* Removes the file that a killed writer had not finished. */
void kerf_blobs_sweep(int sessions, const char *id);

/* Puts back what was moved out. Returns FALSE if any of it is missing or damaged. */
gboolean kerf_blobs_unpack(int sessions, const char *id, cJSON *record);
