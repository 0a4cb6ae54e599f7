/* errors.h: the syntax errors of a text, less what a grammar merely cannot parse. Does no I/O. */
#pragma once

#include <glib.h>

typedef struct {
    guint line; /* from 1 */
    char *message;
} SyntaxFault;

/* The SyntaxFaults of `after`, in order, that `before` does not have. NULL if files like `path`
 * are not checked, or if this one is too much to parse. */
GArray *syntax_errors_added(const char *path, const char *before, const char *after);
