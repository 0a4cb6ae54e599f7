/* rules_glob.h: the patterns of path rules. */
#pragma once

#include <glib.h>

/* Text that matches only itself. */
char *kerf_glob_escape(const char *text);

/* Parts a rule's pattern into the absolute path before its first wildcard, which is returned, and
 * the `rest`, which may be empty. */
char *kerf_glob_anchor(const char *root, const char *home, const char *pattern, char **rest);

/* The names of the pattern for `rest` beneath the absolute `folder`. */
GStrv kerf_glob_compile(const char *folder, const char *rest);

/* Whether it matches the absolute `path`, or a folder that holds it. */
gboolean kerf_glob_covers(char *const *glob, const char *path, gboolean any_case);
