/* json_file.h: files of one JSON object that users may edit by hand. */
#pragma once

#include "base/json.h"

/* A missing or blank file is an empty object. The error names the file and the line. */
cJSON *kerf_json_file_read(const char *path, GError **error);

/* The same for one that the caller has read, or has not for the reason `unread`. */
cJSON *kerf_json_file_parse(const char *path, const char *bytes, gsize length, const GError *unread,
                            GError **error);

typedef gboolean (*KerfJsonEditFunc)(cJSON *object, gpointer data, GError **error);

/* Locks it, reads it afresh, and replaces it in one step, so that two kerfs lose nothing. One that
 * cannot be read is left alone. A link to it stays a link. */
gboolean kerf_json_file_edit(const char *path, KerfJsonEditFunc edit, gpointer data,
                             GError **error);
