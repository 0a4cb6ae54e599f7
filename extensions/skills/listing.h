/* listing.h: picks skills, and puts them into words. The arrays borrow their skills. */
#pragma once

#include "skill.h"

GPtrArray *listing_for_model(const GPtrArray *skills);

/* Those with any word of `query` in their name or description, best first. All, if it has none. */
GPtrArray *listing_search(const GPtrArray *skills, const char *query);

GStrv listing_names(const GPtrArray *skills);

/* At most `budget` bytes, if that is 100 or more: a line each, with descriptions cut as far as
 * needed; else names; else as many names as fit, and a count. */
char *listing_within(const GPtrArray *skills, gsize budget);

/* As skill_find, with an error that gives the valid names. */
Skill *listing_require(const GPtrArray *skills, const char *name, GError **error);
