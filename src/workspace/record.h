/* record.h: the file that keeps one changeset, described in docs/storage.md. */
#pragma once

#include "base/json.h"
#include "workspace/changeset.h"

/* Writes `path` whole or not at all. Before-images that have no bytes are put in the folder `held`,
 * which is made if there are any. */
gboolean kerf_record_write(const char *path, const char *held, const KerfChangeset *changeset,
                           const cJSON *label, GError **error);

/* Its label, with `changes`, the number of those that are not bulk, and `bulk`. */
cJSON *kerf_record_read_label(const char *path, GError **error);

/* A before-image whose held copy is gone or altered has neither `bytes` nor `file`. */
KerfChangeset *kerf_record_read(const char *path, const char *held, GError **error);
