/* profile_file.h: a profile as one JSON object, without its keys. docs/settings.md has the format.
 */
#pragma once

#include "base/json.h"

/* Of the profile in use. Adds the names of the settings that it leaves out to `left_out`. */
cJSON *kerf_profile_file_pack(GPtrArray *left_out, GError **error);

/* Checks the format, the settings and each file's name. */
cJSON *kerf_profile_file_read(const char *path, GError **error);

/* A line for each of its settings that could run code, grant rights or send data elsewhere. */
GStrv kerf_profile_file_powers(const cJSON *packed);

/* `packed` has been checked, and `folder` is new and empty. */
gboolean kerf_profile_file_unpack(const cJSON *packed, const char *folder, GError **error);
