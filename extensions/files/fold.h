/* fold.h: hides the differences that a model gets wrong when it quotes a file. */
#pragma once

#include "lines.h"

/* Each level includes those before it. None adds or removes a line. */
typedef enum {
    FILES_FOLD_NOTHING,
    FILES_FOLD_ENDINGS, /* CRLF is LF */
    FILES_FOLD_LOOKS,  /* Unicode quotes, dashes and spaces are ASCII; no blanks before an ending */
    FILES_FOLD_INDENT, /* no blanks before a line's text */
} FilesFoldLevel;

typedef struct {
    GString *text;
    GArray *anchors;
} FilesFold;

FilesFold *files_fold_new(const char *bytes, gsize length, FilesFoldLevel level);
void files_fold_free(FilesFold *fold);

/* Where an offset in `text` lies in the original. Dropped bytes belong to the next character. */
gsize files_fold_origin(const FilesFold *fold, gsize offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FilesFold, files_fold_free)

/* How a model's indentation relates to a file's. All zero leaves lines as they are. */
typedef struct {
    guint tab_width;
    int shift; /* in columns */
    gboolean tabs;
} FilesIndent;

/* Fails unless one shift takes every quoted line to its real one, so nesting is never guessed. */
gboolean files_indent_fit(FilesIndent *indent, const FilesLine *quoted, const FilesLine *real,
                          guint count);

/* Appends a new line, without its ending, indented as the file is. */
void files_indent_append(const FilesIndent *indent, GString *out, const FilesLine *line);
