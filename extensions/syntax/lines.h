/* lines.h: writes the lines of a result. */
#pragma once

#include "symbols.h"

/* Appends a line, in which foreign text can only be text. */
void syntax_append_line(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
void syntax_append_symbol(GString *out, const SyntaxOutline *outline, const SyntaxSymbol *symbol);
guint syntax_count_lines(const GString *text);
