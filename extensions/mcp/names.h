/* names.h: turns the names that servers choose into ones that every provider takes. Does no I/O. */
#pragma once

#include "base/json.h"

/* "mcp__NAME_" for each of `servers`, such that no two are the same in any letter case. */
GStrv mcp_names_prefixes(const char *const *servers);

/* Of `prefixes`, the index of the longest that `name` starts with, in any letter case; or -1. */
int mcp_names_owner(const char *const *prefixes, const char *name);

/* Takes an array of {name, ...}, and returns an object of them by new names that belong to the
 * prefix at `index`. One without a name, or with that of an earlier one, is left out. */
cJSON *mcp_names_assign(const char *const *prefixes, int index, cJSON *items, gboolean lower_case);
