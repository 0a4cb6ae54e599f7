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

/* For errors.c and errors_c.c. Takes `message`. */
void syntax_faults_add(GArray *faults, guint line, char *message);

/* Adds the first bracket, string or comment of C or C++ that is not closed, or not opened. */
void syntax_errors_of_brackets(const char *text, GArray *faults);
