/* rewrite.h: writes new text in place of a span of a file, in the file's own manner. */
#pragma once

#include "fold.h"

typedef struct FilesRewrite FilesRewrite;

/* Borrows both texts. `old` is the model's quotation of the spans to come. */
FilesRewrite *files_rewrite_new(const GString *old, const GString *new);
void files_rewrite_free(FilesRewrite *rewrite);

/* Appends what takes the place of `span`, which has as many lines as `old`. A line that is in both
 * texts keeps its bytes. A new line ends as its neighbour does, or else with `ending`.
 * Fails if `reindent` is set and the indentation of `old` does not fit that of `span`. */
gboolean files_rewrite_append(const FilesRewrite *rewrite, GString *out, const char *span,
                              gsize length, guint ending, gboolean reindent);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FilesRewrite, files_rewrite_free)

/* `content` as the new bytes of a text file, keeping its BOM and line endings. */
GString *files_rewrite_whole(const GString *file, const char *content);
