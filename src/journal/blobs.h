/* blobs.h: keeps a record's large members and images in files of their own, named by SHA-256, so
 * that the session file stays quick to read. They are in the subfolder `id` of the open folder
 * `sessions`.
 */
#pragma once

#include "base/json.h"

/* The line to write for `record`, without a newline. On failure errno says why. */
char *kerf_blobs_pack(int sessions, const char *id, const cJSON *record);

/* Puts back what was moved out. Returns FALSE if any of it is missing or damaged. */
gboolean kerf_blobs_unpack(int sessions, const char *id, cJSON *record);
