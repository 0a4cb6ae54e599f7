/* patch.h: reads a unified diff or a "*** Begin Patch" block, as models write them. Does no I/O. */
#pragma once

#include "lines.h"

typedef struct {
    char mark;      /* ' ', '-' or '+' */
    FilesLine line; /* its ending is 0 before "\ No newline at end of file" */
} FilesHunkLine;

typedef struct {
    GArray *lines;   /* of FilesHunkLine */
    GArray *anchors; /* of FilesLine: the text after each @@, which comes before the hunk */
    gint64 start;    /* the line number in its header, or -1 */
    gboolean at_end;
} FilesHunk;

/* What a patch does to one file. */
typedef struct {
    char *from; /* NULL to add a file */
    char *to;   /* NULL to delete one */
    guint mode; /* 0 to keep it */
    GPtrArray *hunks;
} FilesSection;

/* An array of sections, which borrow from `text`. */
GPtrArray *files_patch_parse(const char *text, GError **error);
