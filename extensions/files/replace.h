/* replace.h: one edit of a file's bytes. Does no I/O. */
#pragma once

#include <glib.h>

typedef struct {
    const char *old, *new;
    gboolean all;
    gint64 near_line; /* 0 for none */
} FilesEdit;

typedef struct {
    guint count;
    guint line;          /* of the first replacement */
    const char *liberty; /* static: what was overlooked to find a match, or NULL */
} FilesReplaced;

/* Changes `file` in place. On failure it is untouched, and the error says how to do better. */
gboolean files_replace(GString *file, const FilesEdit *edit, FilesReplaced *replaced,
                       GError **error);
