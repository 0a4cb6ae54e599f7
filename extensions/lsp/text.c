#include "text.h"

#include "base/text.h"

#include <string.h>

enum { EXCERPT_CHARACTERS = 200, LAST_IN_ONE_UNIT = 0xFFFF };

typedef struct {
    gsize start, end;
    const char *text;
} Edit;

LspText *
lsp_text_new(GString *bytes, gboolean counts_bom)
{
    LspText *text = g_atomic_rc_box_new(LspText);
    gsize bom = kerf_text_bom_length(bytes->str, bytes->len);
    *text = (LspText){ bytes, bytes->str + bom, g_array_new(FALSE, FALSE, sizeof(gsize)),
                       counts_bom && bom > 0 };
    for (gsize at = 0;;) {
        g_array_append_val(text->lines, at);
        at += strcspn(text->body + at, "\r\n");
        if (text->body[at] == '\0')
            return text;
        at += text->body[at] == '\r' && text->body[at + 1] == '\n' ? 2 : 1;
    }
}

LspText *
lsp_text_ref(LspText *text)
{
    return g_atomic_rc_box_acquire(text);
}

static void
clear_text(gpointer data)
{
    LspText *text = data;
    g_string_free(text->bytes, TRUE);
    g_array_unref(text->lines);
}

void
lsp_text_unref(LspText *text)
{
    g_atomic_rc_box_release_full(text, clear_text);
}

static gsize
line_start(const LspText *text, gint64 line)
{
    return line < text->lines->len ? g_array_index(text->lines, gsize, MAX(line, 0))
                                   : (gsize)(text->bytes->str + text->bytes->len - text->body);
}

static int
units_of(const char *character)
{
    return g_utf8_get_char(character) > LAST_IN_ONE_UNIT ? 2 : 1;
}

static gsize
walk(const LspText *text, gint64 line, gint64 steps, gboolean in_units)
{
    const char *at = text->body + line_start(text, line);
    for (; steps > 0 && strchr("\r\n", *at) == NULL; at = g_utf8_next_char(at))
        steps -= in_units ? units_of(at) : 1;
    return at - text->body;
}

gsize
lsp_text_offset(const LspText *text, const cJSON *position)
{
    gint64 line = lsp_line_of(position) - 1, units = kerf_json_get_int(position, "character", 0);
    return walk(text, line, MAX(units, 0) - (line == 0 && text->counts_bom), TRUE);
}

gsize
lsp_text_offset_at(const LspText *text, gint64 line, gint64 character)
{
    return walk(text, line - 1, character - 1, FALSE);
}

cJSON *
lsp_text_position(const LspText *text, gsize offset)
{
    gint64 line = text->lines->len - 1, units = 0;
    while (line_start(text, line) > offset)
        line--;
    units += line == 0 && text->counts_bom;
    for (const char *at = text->body + line_start(text, line); at < text->body + offset;
         at = g_utf8_next_char(at))
        units += units_of(at);
    return kerf_json_object("line", kerf_json_int(line), "character", kerf_json_int(units), NULL);
}

gint64
lsp_text_character(const LspText *text, const cJSON *position)
{
    gsize start = line_start(text, lsp_line_of(position) - 1);
    return g_utf8_strlen(text->body + start, (gssize)(lsp_text_offset(text, position) - start)) + 1;
}

char *
lsp_text_excerpt(const LspText *text, const cJSON *position)
{
    const char *start = text->body + line_start(text, lsp_line_of(position) - 1);
    g_autofree char *line = g_strndup(start, strcspn(start, "\r\n"));
    return kerf_text_headline(g_strstrip(line), EXCERPT_CHARACTERS);
}

static gboolean
is_in_name(const char *at)
{
    return *at == '_' || *at == '$' || g_unichar_isalnum(g_utf8_get_char(at));
}

gssize
lsp_text_find(const LspText *text, const char *word, gsize from)
{
    for (const char *at = text->body + from; *word != '\0' && (at = strstr(at, word)); at++) {
        if ((at == text->body || !is_in_name(g_utf8_prev_char(at))) &&
            !is_in_name(at + strlen(word)))
            return at - text->body;
    }
    return -1;
}

char *
lsp_text_word(const LspText *text, gsize offset, gsize *end)
{
    const char *first = text->body + offset, *last = first;
    while (first > text->body && is_in_name(g_utf8_prev_char(first)))
        first = g_utf8_prev_char(first);
    while (is_in_name(last))
        last = g_utf8_next_char(last);
    *end = last - text->body;
    return g_strndup(first, last - first);
}

gboolean
lsp_text_has_odd_break(const LspText *text)
{
    return g_regex_match_simple("\\r(?!\\n)|[\\x{2028}\\x{2029}]", text->body, 0, 0);
}

static int
compare_edits(gconstpointer a, gconstpointer b)
{
    const Edit *one = a, *other = b;
    return one->start != other->start ? (one->start > other->start) - (one->start < other->start)
                                      : (one->end > other->end) - (one->end < other->end);
}

LspText *
lsp_text_edit(const LspText *text, const cJSON *edits)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(Edit));
    KERF_JSON_FOREACH(given, edits) {
        Edit edit = { lsp_text_offset(text, lsp_start_of(given)),
                      lsp_text_offset(text, kerf_json_get(kerf_json_get(given, "range"), "end")),
                      kerf_json_get_string(given, "newText", "") };
        g_array_append_val(sorted, edit);
    }
    g_array_sort(sorted, compare_edits); /* stable, so insertions at one place keep their order */

    gboolean crlf = g_str_has_prefix(text->body + strcspn(text->body, "\r\n"), "\r\n");
    g_autoptr(GString) bytes = g_string_new_len(text->bytes->str, text->body - text->bytes->str);
    gsize done = 0;
    for (guint i = 0; i < sorted->len; i++) {
        const Edit *edit = &g_array_index(sorted, Edit, i);
        if (edit->start < done || edit->end < edit->start)
            return NULL;
        g_string_append_len(bytes, text->body + done, (gssize)(edit->start - done));
        for (const char *at = edit->text; *at != '\0'; at++) {
            if (crlf && *at == '\n' && (bytes->len == 0 || bytes->str[bytes->len - 1] != '\r'))
                g_string_append_c(bytes, '\r');
            g_string_append_c(bytes, *at);
        }
        done = edit->end;
    }
    return lsp_text_new(g_string_append(g_steal_pointer(&bytes), text->body + done),
                        text->counts_bom);
}

const cJSON *
lsp_start_of(const cJSON *ranged)
{
    return kerf_json_get(kerf_json_get(ranged, "range"), "start");
}

gint64
lsp_line_of(const cJSON *position)
{
    gint64 line = kerf_json_get_int(position, "line", 0);
    return CLAMP(line, 0, G_MAXINT) + 1;
}
