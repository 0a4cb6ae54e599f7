/* fuzzy.h: ranks names by how well a few typed letters pick them out. */
#pragma once

#include <glib.h>

/* 0 unless `text` holds the characters of `pattern` in order, ignoring ASCII case and the pattern's
 * spaces. More for runs, for the starts of words, for the last part of a path and for short text.
 */
int kerf_fuzzy_score(const char *pattern, const char *text);
