/* locate.h: finds the lines of a file that a hunk quotes. Does no I/O. */
#pragma once

#include "fold.h"
#include "patch.h"

typedef struct FilesLocator FilesLocator;

/* Borrows `bytes`. */
FilesLocator *files_locator_new(const char *bytes, gsize length);
void files_locator_free(FilesLocator *locator);

/* The file's lines, with no empty one after the last ending. Borrowed. */
GArray *files_locator_lines(const FilesLocator *locator);

typedef struct {
    guint line; /* from 0 */
    FilesIndent indent;
} FilesPlace;

/* `quoted` is the hunk's context and removed lines, each with an ending. Hunks are given in their
 * order, since each is looked for after the one before. */
gboolean files_locator_find(FilesLocator *locator, const FilesHunk *hunk, const GString *quoted,
                            FilesPlace *place, GError **error);
