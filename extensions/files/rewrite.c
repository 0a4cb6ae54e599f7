#include "rewrite.h"

#include "base/text.h"

#include <string.h>

enum { NEW_LINE = -1 };

struct FilesRewrite {
    GArray *old, *new;
    int *source; /* for each new line, the old line that it repeats */
};

/* Pairs the lines between the common start and end, each with its next unused twin. */
static void
pair_middle(FilesRewrite *rewrite, guint start, guint old_end, guint new_end)
{
    g_autoptr(GHashTable) first = g_hash_table_new(files_line_hash, files_line_equal);
    g_autofree guint *next = g_new(guint, old_end + 1);
    for (guint i = old_end; i > start; i--) {
        FilesLine *line = FILES_LINE(rewrite->old, i - 1);
        next[i] = GPOINTER_TO_UINT(g_hash_table_lookup(first, line));
        g_hash_table_insert(first, line, GUINT_TO_POINTER(i));
    }
    for (guint i = start; i < new_end; i++) {
        FilesLine *line = FILES_LINE(rewrite->new, i);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(first, line));
        rewrite->source[i] = number > 0 ? (int)number - 1 : NEW_LINE;
        if (number > 0)
            g_hash_table_insert(first, line, GUINT_TO_POINTER(next[number]));
    }
}

FilesRewrite *
files_rewrite_new(const GString *old, const GString *new)
{
    FilesRewrite *rewrite = g_new(FilesRewrite, 1);
    rewrite->old = files_lines_split(old->str, old->len);
    rewrite->new = files_lines_split(new->str, new->len);
    rewrite->source = g_new(int, rewrite->new->len);

    guint start = 0, old_end = rewrite->old->len, new_end = rewrite->new->len;
    for (; start < MIN(old_end, new_end) &&
           files_line_equal(FILES_LINE(rewrite->old, start), FILES_LINE(rewrite->new, start));
         start++)
        rewrite->source[start] = (int)start;
    while (start < MIN(old_end, new_end) && files_line_equal(FILES_LINE(rewrite->old, old_end - 1),
                                                             FILES_LINE(rewrite->new, new_end - 1)))
        rewrite->source[--new_end] = (int)--old_end;
    pair_middle(rewrite, start, old_end, new_end);
    return rewrite;
}

void
files_rewrite_free(FilesRewrite *rewrite)
{
    g_array_unref(rewrite->old);
    g_array_unref(rewrite->new);
    g_free(rewrite->source);
    g_free(rewrite);
}

gboolean
files_rewrite_append(const FilesRewrite *rewrite, GString *out, const char *span, gsize length,
                     guint ending, gboolean reindent)
{
    g_autoptr(GArray) real = files_lines_split(span, length);
    g_return_val_if_fail(real->len == rewrite->old->len, FALSE);

    /* A quotation that starts with text may start anywhere in a line, so it tells no indent. */
    guint skipped = files_line_indent(FILES_LINE(rewrite->old, 0)) == 0;
    FilesIndent indent = { 0 };
    if (reindent && !files_indent_fit(&indent, FILES_LINE(rewrite->old, skipped),
                                      FILES_LINE(real, skipped), real->len - skipped))
        return FALSE;

    for (guint i = 0, neighbour = 0; i < rewrite->new->len; i++) {
        const FilesLine *line = FILES_LINE(rewrite->new, i);
        int source = rewrite->source[i];
        /* Such a first line has its indent outside the span, so it cannot trade places. */
        if (reindent && skipped && (source == 0) != (i == 0))
            source = NEW_LINE;
        if (source != NEW_LINE)
            neighbour = source;
        const FilesLine *beside = FILES_LINE(real, MIN(neighbour, real->len - 1));
        neighbour++;

        if (source != NEW_LINE)
            g_string_append_len(out, beside->text, beside->length);
        else if (i < skipped)
            g_string_append_len(out, line->text, line->length);
        else
            files_indent_append(&indent, out, line);
        if (line->ending > 0)
            files_append_ending(out, beside->ending > 0 ? beside->ending : ending);
    }
    return TRUE;
}

GString *
files_rewrite_whole(const GString *file, const char *content)
{
    if (files_is_binary(file->str, file->len))
        return g_string_new(content);
    gsize bom = kerf_text_bom_length(file->str, file->len);
    if (bom > 0)
        content += kerf_text_bom_length(content, strlen(content));

    FilesSpelling spelling;
    files_spelling_init(&spelling, file->str, file->len);
    g_autoptr(GString) new = g_string_new(NULL);
    files_spelling_append(&spelling, new, content, strlen(content));

    GString *out = g_string_new_len(file->str, bom);
    /* A model is never shown CRLF, so one that writes it means it. */
    if (strstr(content, "\r\n") != NULL)
        return g_string_append_len(out, new->str, new->len);
    g_autoptr(GString) old = g_string_new_len(file->str + bom, file->len - bom);
    g_autoptr(FilesRewrite) rewrite = files_rewrite_new(old, new);
    guint ending = MAX(FILES_LINE(rewrite->old, 0)->ending, 1);
    files_rewrite_append(rewrite, out, old->str, old->len, ending, FALSE);
    return out;
}
