#include "lines.h"

#include "base/text.h"

void
syntax_append_line(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *visible = kerf_text_visible(line, "\t");
    g_string_append_printf(out, "%s\n", visible);
}

guint
syntax_count_lines(const GString *text)
{
    guint count = 0;
    for (gsize i = 0; i < text->len; i++)
        count += text->str[i] == '\n';
    return count;
}

void
syntax_append_symbol(GString *out, const SyntaxOutline *outline, const SyntaxSymbol *symbol)
{
    syntax_append_line(out, "%*s%u: %s", 2 * (symbol->depth + 1), "", symbol->line,
                       SYNTAX_SIGNATURE(outline, symbol));
}
