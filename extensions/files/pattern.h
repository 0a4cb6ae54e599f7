/* pattern.h: globs over relative paths, with *, ?, [a-z], ** and {a,b}. As in .gitignore, one
 * without a slash matches a name at any depth. */
#pragma once

#include <glib.h>

typedef struct FilesPattern FilesPattern;

/* Matches nothing until something is added. */
FilesPattern *files_pattern_new(void);
void files_pattern_free(FilesPattern *pattern);

/* NULL and "" add nothing. */
gboolean files_pattern_add(FilesPattern *pattern, const char *glob, GError **error);
gboolean files_pattern_is_empty(const FilesPattern *pattern);

gboolean files_pattern_matches(const FilesPattern *pattern, const char *path);

/* Whether it matches `path` or a folder above it. */
gboolean files_pattern_covers(const FilesPattern *pattern, const char *path);

/* The last part of each alternative: a matching path's name fits one of these. */
GStrv files_pattern_names(const FilesPattern *pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FilesPattern, files_pattern_free)
