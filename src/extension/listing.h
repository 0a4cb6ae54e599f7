/* listing.h: names on-demand tools to the model. If the names are many, each group's pattern stands
 * for its own. All take tools' definitions. */
#pragma once

#include "base/json.h"

/* Borrows from the list `tools`. */
GPtrArray *kerf_listing_on_demand(const cJSON *tools);

/* NULL for no tools. */
char *kerf_listing_spell(const GPtrArray *tools);

gboolean kerf_listing_goes_by_pattern(const GPtrArray *tools);

/* NULL unless it is in a group. */
char *kerf_listing_pattern(const cJSON *tool);

/* What its own name adds to a listing. */
gsize kerf_listing_bytes(const cJSON *tool, gboolean by_pattern);
