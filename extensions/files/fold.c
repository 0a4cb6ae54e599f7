#include "fold.h"

#include <string.h>

/* From here to the next anchor, the folded text and the original advance together. */
typedef struct {
    guint folded, origin;
} Anchor;

/* The ASCII look-alike of the character at `*at`, which it steps over. */
static char
take_plain(const char **at, const char *end)
{
    gunichar character = (guchar) * *at < 0x80 ? 0 : g_utf8_get_char_validated(*at, end - *at);
    char plain = 0;
    if (character >= 0x2018 && character <= 0x201F)
        plain = character < 0x201C ? '\'' : '"';
    else if ((character >= 0x2010 && character <= 0x2015) || character == 0x2212)
        plain = '-';
    else if (character > 0 && g_unichar_validate(character) &&
             g_unichar_type(character) == G_UNICODE_SPACE_SEPARATOR)
        plain = ' ';
    if (plain == 0)
        return *(*at)++;
    *at = g_utf8_next_char(*at);
    return plain;
}

/* Appends a character whose original ends at `origin`. */
static void
emit(FilesFold *fold, char character, gsize origin)
{
    g_string_append_c(fold->text, character);
    const Anchor *last = &g_array_index(fold->anchors, Anchor, fold->anchors->len - 1);
    if (origin - fold->text->len != last->origin - last->folded) {
        Anchor anchor = { fold->text->len, origin };
        g_array_append_val(fold->anchors, anchor);
    }
}

static void
fold_line(FilesFold *fold, const char *bytes, const FilesLine *line, FilesFoldLevel level)
{
    const char *at = line->text, *end = at + line->length;
    while (level >= FILES_FOLD_LOOKS && line->ending > 0 && end > at &&
           (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    if (level >= FILES_FOLD_INDENT && at + files_line_indent(line) < end)
        at += files_line_indent(line);

    if (level < FILES_FOLD_LOOKS)
        g_string_append_len(fold->text, at, end - at);
    while (level >= FILES_FOLD_LOOKS && at < end) {
        char plain = take_plain(&at, end);
        emit(fold, plain, at - bytes);
    }
    if (line->ending > 0)
        emit(fold, '\n', line->text + line->length + line->ending - bytes);
}

FilesFold *
files_fold_new(const char *bytes, gsize length, FilesFoldLevel level)
{
    FilesFold *fold = g_new(FilesFold, 1);
    fold->text = g_string_sized_new(length);
    fold->anchors = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Anchor)), 1);
    if (level == FILES_FOLD_NOTHING) {
        g_string_append_len(fold->text, bytes, length);
        return fold;
    }
    for (const char *at = bytes; at < bytes + length;) {
        FilesLine line = files_line_at(at, bytes + length);
        fold_line(fold, bytes, &line, level);
        at += line.length + line.ending;
    }
    return fold;
}

void
files_fold_free(FilesFold *fold)
{
    g_string_free(fold->text, TRUE);
    g_array_unref(fold->anchors);
    g_free(fold);
}

gsize
files_fold_origin(const FilesFold *fold, gsize offset)
{
    const Anchor *anchors = &g_array_index(fold->anchors, Anchor, 0);
    guint low = 0, high = fold->anchors->len;
    while (high - low > 1) {
        guint middle = low + (high - low) / 2;
        if (anchors[middle].folded <= offset)
            low = middle;
        else
            high = middle;
    }
    return anchors[low].origin + (offset - anchors[low].folded);
}

static int
columns(const FilesLine *line, guint tab_width)
{
    guint width = 0;
    for (guint i = 0, indent = files_line_indent(line); i < indent; i++)
        width += line->text[i] == '\t' ? tab_width : 1;
    return (int)width;
}

static gboolean
fit_shift(FilesIndent *indent, const FilesLine *quoted, const FilesLine *real, guint count)
{
    gboolean first = TRUE;
    for (guint i = 0; i < count; i++) {
        if (files_line_indent(&quoted[i]) == quoted[i].length)
            continue;
        int shift = columns(&real[i], indent->tab_width) - columns(&quoted[i], indent->tab_width);
        if (!first && shift != indent->shift)
            return FALSE;
        first = FALSE;
        indent->shift = shift;
        indent->tabs |= real[i].text[0] == '\t';
    }
    return TRUE;
}

gboolean
files_indent_fit(FilesIndent *indent, const FilesLine *quoted, const FilesLine *real, guint count)
{
    static const guint tab_widths[] = { 4, 2, 8, 3 };
    gboolean found = FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(tab_widths); i++) {
        FilesIndent trial = { .tab_width = tab_widths[i] };
        if (fit_shift(&trial, quoted, real, count) &&
            (!found || (trial.shift == 0 && indent->shift != 0))) {
            *indent = trial;
            found = TRUE;
        }
    }
    return found;
}

void
files_indent_append(const FilesIndent *indent, GString *out, const FilesLine *line)
{
    guint skipped = files_line_indent(line);
    if (indent->tab_width == 0 || skipped == line->length) {
        g_string_append_len(out, line->text, line->length);
        return;
    }
    int width = columns(line, indent->tab_width) + indent->shift;
    for (; indent->tabs && width >= (int)indent->tab_width; width -= (int)indent->tab_width)
        g_string_append_c(out, '\t');
    for (; width > 0; width--)
        g_string_append_c(out, ' ');
    g_string_append_len(out, line->text + skipped, line->length - skipped);
}
