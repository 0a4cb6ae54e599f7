/* vendors.h: who serves models, and where: data/vendors.json, with the setting `vendors` over it.
 */
#pragma once

#include "base/json.h"

/* By id, which is in lower case. docs/models.md has the members. */
cJSON *kerf_vendors_load(const cJSON *settings, GError **error);

/* Ignores letter case. Borrowed; its `string` is the id. The error lists them. */
const cJSON *kerf_vendors_find(const cJSON *vendors, const char *id, GError **error);

/* The name of the model that a preset stands for, or `wanted` itself. */
const char *kerf_vendors_unfold(const cJSON *settings, const char *wanted);
