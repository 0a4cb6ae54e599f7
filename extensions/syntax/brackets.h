/* brackets.h: checks C and C++ without a grammar. */
#pragma once

#include <glib.h>

/* Describes the first bracket, string or comment that is not closed, or not opened, and gives its
 * `line`. NULL if there is none. */
char *syntax_brackets_fault(const char *text, guint *line);
