#include "replacement.h"

#include "base/error.h"

#include <string.h>

/* Plain texts, with a variable between each and the next. */
struct SyntaxReplacement {
    GPtrArray *texts;
    GArray *variables; /* of int */
};

/* $X_old is read as $X_ and "old". Unlike $Foo, it was hardly meant as it stands. */
static gboolean
is_joined(const SyntaxPattern *pattern, const char *name, gsize length)
{
    return length > 1 && name[length - 1] == '_' &&
           syntax_pattern_variable(pattern, name, length - 1) >= 0;
}

SyntaxReplacement *
syntax_replacement_new(const SyntaxPattern *pattern, const char *text, GError **error)
{
    g_autoptr(SyntaxReplacement) replacement = g_new(SyntaxReplacement, 1);
    replacement->texts = g_ptr_array_new_with_free_func(g_free);
    replacement->variables = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GString) clean = g_string_new(text);
    g_string_replace(clean, "\r\n", "\n", 0);
    gboolean has_own_variables = g_str_equal(kerf_grammar_name(pattern->grammar), "bash");
    const char *plain = clean->str;
    for (const char *at = plain; (at = strchr(at, '$')) != NULL;) {
        gsize signs, length = syntax_variable_length(at, &signs);
        int variable =
            length > 0 ? syntax_pattern_variable(pattern, at + signs, length - signs) : -1;
        if (variable >= 0) {
            g_ptr_array_add(replacement->texts, g_strndup(plain, at - plain));
            g_array_append_val(replacement->variables, variable);
            plain = at + length;
        } else if (length > 0 && !has_own_variables &&
                   (!g_ascii_islower(at[length]) ||
                    is_joined(pattern, at + signs, length - signs))) {
            kerf_fail(error, KERF_ERROR_INVALID,
                      "The replacement uses %.*s, which the pattern does not capture.", (int)length,
                      at);
            return NULL;
        }
        at += MAX(length, signs);
    }
    g_ptr_array_add(replacement->texts, g_strdup(plain));
    return g_steal_pointer(&replacement);
}

void
syntax_replacement_free(SyntaxReplacement *replacement)
{
    g_ptr_array_unref(replacement->texts);
    g_array_unref(replacement->variables);
    g_free(replacement);
}

/* Of the line of `text` that `offset` is in. */
static char *
indentation_at(const GString *text, gsize offset)
{
    const char *newline = memrchr(text->str, '\n', offset);
    const char *line = newline != NULL ? newline + 1 : text->str;
    return g_strndup(line, strspn(line, " \t"));
}

/* Its later lines move as far as its first has, except inside a string. */
static void
append_capture(GString *out, const SyntaxMatch *match, SyntaxSpan span, const GString *file)
{
    const char *at = match->text + span.start, *end = match->text + span.end;
    const char *newline = memchr(at, '\n', end - at);
    g_autofree char *old = newline != NULL ? indentation_at(file, at - file->str) : NULL;
    g_autofree char *new = newline != NULL ? indentation_at(out, out->len) : NULL;
    for (; newline != NULL && !g_str_equal(old, new); newline = memchr(at, '\n', end - at)) {
        g_string_append_len(out, at, newline + 1 - at);
        at = newline + 1;
        gsize width = strlen(old);
        if (width < (gsize)(end - at) && memcmp(at, old, width) == 0 && *at != '\r' &&
            *at != '\n' && !syntax_match_is_literal(match, newline - match->text)) {
            g_string_append(out, new);
            at += width;
        }
    }
    g_string_append_len(out, at, end - at);
}

/* A new line ends and starts as the line of the match does. */
static void
append_line_break(GString *out, const SyntaxMatch *match, const GString *file, gboolean indented)
{
    gsize offset = match->text + match->covered.start - file->str;
    const char *newline = memchr(file->str + offset, '\n', file->len - offset);
    newline = newline != NULL ? newline : memrchr(file->str, '\n', offset);
    g_autofree char *indentation = indentation_at(file, offset);
    g_string_append(out,
                    newline != NULL && newline > file->str && newline[-1] == '\r' ? "\r\n" : "\n");
    g_string_append(out, indented ? indentation : "");
}

void
syntax_replacement_append(const SyntaxReplacement *replacement, const SyntaxMatch *match,
                          const GString *file, GString *out)
{
    for (guint i = 0; i < replacement->texts->len; i++) {
        const char *plain = replacement->texts->pdata[i];
        if (i > 0) {
            SyntaxSpan span = match->captures[g_array_index(replacement->variables, int, i - 1)];
            /* Some grammars count a carriage return to the comment before it. */
            span.end -= span.ends_in_comment && match->text[span.end - 1] == '\r';
            append_capture(out, match, span, file);
            /* A comment to the end of its line would swallow what follows. */
            char next = match->text[span.end];
            if (span.ends_in_comment && (next == '\r' || next == '\n') && *plain != '\n')
                append_line_break(out, match, file, TRUE);
        }
        for (; *plain != '\0'; plain++) {
            if (*plain == '\n')
                append_line_break(out, match, file, plain[1] != '\n');
            else
                g_string_append_c(out, *plain);
        }
    }
}
