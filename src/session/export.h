/* export.h: a saved session as a document. */
#pragma once

#include "base/json.h"

/* The types of record that an export is made of. */
extern const char *const kerf_export_types[];

/* `format` is "md", "txt" or "json". */
char *kerf_export_render(const char *id, const GPtrArray *records, const char *format,
                         GError **error);
