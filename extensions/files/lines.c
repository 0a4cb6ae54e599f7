#include "lines.h"

#include "base/text.h"

#include <string.h>

enum { SNIFFED_BYTES = 8000, LONGEST_CHARACTER = 4, SPELLING_LENGTH = 4 };

FilesLine
files_line_at(const char *at, const char *end)
{
    const char *newline = memchr(at, '\n', end - at);
    if (newline == NULL)
        return (FilesLine){ at, end - at, 0 };
    guint ending = newline > at && newline[-1] == '\r' ? 2 : 1;
    return (FilesLine){ at, newline + 1 - ending - at, ending };
}

GArray *
files_lines_split(const char *bytes, gsize length)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(FilesLine));
    for (const char *at = bytes;;) {
        FilesLine line = files_line_at(at, bytes + length);
        g_array_append_val(lines, line);
        if (line.ending == 0)
            return lines;
        at += line.length + line.ending;
    }
}

gboolean
files_line_equal(gconstpointer a, gconstpointer b)
{
    const FilesLine *first = a, *second = b;
    return first->length == second->length && memcmp(first->text, second->text, first->length) == 0;
}

guint
files_line_hash(gconstpointer line)
{
    const FilesLine *self = line;
    guint hash = 2166136261U;
    for (guint i = 0; i < self->length; i++)
        hash = (hash ^ (guchar)self->text[i]) * 16777619U;
    return hash;
}

guint
files_line_indent(const FilesLine *line)
{
    guint indent = 0;
    while (indent < line->length && (line->text[indent] == ' ' || line->text[indent] == '\t'))
        indent++;
    return indent;
}

void
files_append_ending(GString *out, guint ending)
{
    g_string_append_len(out, &"\r\n"[2 - ending], ending);
}

gboolean
files_append_shown(GString *out, const char *bytes, gsize length, gsize full_length,
                   gsize max_characters)
{
    /* One character more than fits, so that a character split here is never among those shown. */
    gsize taken = MIN(length, (max_characters + 1) * LONGEST_CHARACTER);
    g_autofree char *text = kerf_text_from_bytes(bytes, taken);
    gsize shown = kerf_text_prefix_length(text, strlen(text), max_characters);
    g_string_append_len(out, text, shown);
    gboolean cut = text[shown] != '\0' || taken < full_length;
    if (cut)
        g_string_append(out, "… [line cut]");
    return cut;
}

gboolean
files_is_binary(const char *bytes, gsize length)
{
    return memchr(bytes, '\0', MIN(length, SNIFFED_BYTES)) != NULL ||
           (length >= 5 && memcmp(bytes, "%PDF-", 5) == 0);
}

/* The byte from 0x80 up that is spelled at `at`, or 0. */
static guchar
spelled_byte(const char *at, const char *end)
{
    if (end - at < SPELLING_LENGTH || at[0] != '\\' || at[1] != 'x' || !g_ascii_isxdigit(at[2]) ||
        !g_ascii_isxdigit(at[3]) || g_ascii_islower(at[2]) || g_ascii_islower(at[3]))
        return 0;
    int byte = g_ascii_xdigit_value(at[2]) * 16 + g_ascii_xdigit_value(at[3]);
    return byte >= 0x80 ? byte : 0;
}

void
files_spelling_init(FilesSpelling *spelling, const char *bytes, gsize length)
{
    *spelling = (FilesSpelling){ 0 };
    if (g_utf8_validate_len(bytes, length, NULL))
        return;
    for (guint byte = 0x80; byte <= 0xFF; byte++)
        spelling->is_byte[byte] = TRUE;
    for (gsize i = 0; i < length; i++)
        spelling->is_byte[spelled_byte(bytes + i, bytes + length)] = FALSE;
}

void
files_spelling_append(const FilesSpelling *spelling, GString *out, const char *text, gsize length)
{
    for (const char *at = text, *end = text + length; at < end;) {
        guchar byte = spelled_byte(at, end);
        g_string_append_c(out, spelling->is_byte[byte] ? (char)byte : *at);
        at += spelling->is_byte[byte] ? SPELLING_LENGTH : 1;
    }
}

static gboolean
deliver(FilesSplitter *splitter)
{
    gboolean more = splitter->on_record(splitter->kept->str, splitter->kept->len,
                                        splitter->full_length, splitter->data);
    g_string_truncate(splitter->kept, 0);
    splitter->full_length = 0;
    return more;
}

gboolean
files_splitter_feed(FilesSplitter *splitter, const char *bytes, gsize length)
{
    if (splitter->kept == NULL)
        splitter->kept = g_string_new(NULL);
    while (length > 0) {
        const char *separator = memchr(bytes, splitter->separator, length);
        gsize part = separator != NULL ? (gsize)(separator - bytes) : length;
        g_string_append_len(splitter->kept, bytes,
                            MIN(part, splitter->max_kept - splitter->kept->len));
        splitter->full_length += part;
        if (separator == NULL)
            break;
        if (!deliver(splitter))
            return FALSE;
        bytes += part + 1;
        length -= part + 1;
    }
    return TRUE;
}

void
files_splitter_finish(FilesSplitter *splitter)
{
    if (splitter->full_length > 0)
        deliver(splitter);
}

void
files_splitter_clear(FilesSplitter *splitter)
{
    if (splitter->kept != NULL)
        g_string_free(g_steal_pointer(&splitter->kept), TRUE);
}
