/* schema.h: checks a tool's arguments against the part of JSON Schema in docs/extensions.md. */
#pragma once

#include "base/json.h"

/* Models write null for what they mean to leave out, so such members are removed from `value`. */
gboolean kerf_schema_check(const cJSON *schema, cJSON *value, GError **error);

/* Such as "path: string, limit?: integer", to remind a model of what it got wrong. */
char *kerf_schema_signature(const cJSON *schema);
