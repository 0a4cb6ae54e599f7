#include "terminal/line.h"

#include "base/text.h"

#include <string.h>
#include <wchar.h>

KerfLine *
kerf_line_new(void)
{
    KerfLine *line = g_new0(KerfLine, 1);
    line->text = g_string_new(NULL);
    line->spans = g_array_new(FALSE, FALSE, sizeof(KerfSpan));
    return line;
}

KerfLine *
kerf_line_of(KerfStyle style, const char *text)
{
    KerfLine *line = kerf_line_new();
    kerf_line_add(line, style, text);
    return line;
}

void
kerf_line_free(KerfLine *line)
{
    g_string_free(line->text, TRUE);
    g_array_unref(line->spans);
    g_free(line);
}

static KerfSpan *
span_at(const KerfLine *line, guint index)
{
    return &g_array_index(line->spans, KerfSpan, index);
}

static void
add_safe(KerfLine *line, KerfStyle style, const char *text, gsize length)
{
    if (length == 0)
        return;
    g_string_append_len(line->text, text, length);
    line->width += kerf_cells_count(text, length);
    if (line->spans->len == 0 || span_at(line, line->spans->len - 1)->style != style)
        g_array_append_vals(line->spans, &(KerfSpan){ .style = style }, 1);
    span_at(line, line->spans->len - 1)->end = line->text->len;
}

/* Harmless in prose, but able to make two different commands look the same. */
static gboolean
is_deceptive(gunichar character)
{
    if (character < 0x80)
        return FALSE;
    if (g_unichar_type(character) == G_UNICODE_SPACE_SEPARATOR)
        return TRUE;
    /* The rest of Unicode's default-ignorable characters, and the blank Braille pattern. */
    static const gunichar ranges[][2] = {
        { 0x034F, 0x034F }, { 0x115F, 0x1160 },   { 0x17B4, 0x17B5 }, { 0x180B, 0x180F },
        { 0x200C, 0x200D }, { 0x2800, 0x2800 },   { 0x3164, 0x3164 }, { 0xFE00, 0xFE0F },
        { 0xFFA0, 0xFFA0 }, { 0xE0100, 0xE01EF },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (character >= ranges[i][0] && character <= ranges[i][1])
            return TRUE;
    return FALSE;
}

/* What to show in place of `character`, or NULL if it can be shown itself. */
static char *
stand_in(gunichar character, gboolean exact)
{
    if (character >= ' ' && character <= '~')
        return NULL;
    if (character == '\t')
        return g_strnfill(KERF_TAB_CELLS, ' ');
    if (kerf_text_is_hidden(character)) {
        char bytes[8] = { 0 };
        g_unichar_to_utf8(character, bytes);
        return kerf_text_visible(bytes, "");
    }
    gboolean unknown = wcwidth((wchar_t)character) < 0;
    if (exact && (unknown || is_deceptive(character)))
        return g_strdup_printf("<U+%04X>", character);
    return unknown ? g_strdup("\uFFFD") : NULL;
}

static void
add_foreign(KerfLine *line, KerfStyle style, const char *bytes, gsize length, gboolean exact)
{
    gsize plain = 0;
    while (plain < length && g_ascii_isprint(bytes[plain]))
        plain++;
    add_safe(line, style, bytes, plain);
    if (plain == length)
        return;
    g_autofree char *text = kerf_text_from_bytes(bytes + plain, length - plain);
    const char *run = text;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        g_autofree char *shown = stand_in(g_utf8_get_char(at), exact);
        if (shown == NULL)
            continue;
        add_safe(line, style, run, at - run);
        add_safe(line, exact && *at != '\t' ? KERF_STYLE_HIDDEN : style, shown, strlen(shown));
        run = g_utf8_next_char(at);
    }
    add_safe(line, style, run, strlen(run));
}

void
kerf_line_add(KerfLine *line, KerfStyle style, const char *text)
{
    add_foreign(line, style, text, strlen(text), FALSE);
}

void
kerf_line_add_len(KerfLine *line, KerfStyle style, const char *text, gsize length)
{
    add_foreign(line, style, text, length, FALSE);
}

void
kerf_line_add_exact(KerfLine *line, KerfStyle style, const char *text, gsize length)
{
    add_foreign(line, style, text, length, TRUE);
}

void
kerf_line_printf(KerfLine *line, KerfStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    kerf_line_add(line, style, text);
}

/* `span` is where to start looking, and is left there for the next slice. */
static void
append_slice(KerfLine *line, const KerfLine *source, gsize start, gsize end, guint *span)
{
    while (start < end) {
        while (span_at(source, *span)->end <= start)
            ++*span;
        gsize stop = MIN(end, span_at(source, *span)->end);
        add_safe(line, span_at(source, *span)->style, source->text->str + start, stop - start);
        start = stop;
    }
}

void
kerf_line_append(KerfLine *line, const KerfLine *more)
{
    append_slice(line, more, 0, more->text->len, &(guint){ 0 });
}

/* Gives `line` the text of `fresh`, which it frees. */
static void
replace_text(KerfLine *line, KerfLine *fresh)
{
    KerfLine old = *line;
    *line = *fresh;
    line->fill = old.fill;
    line->lead = old.lead;
    *fresh = old;
    kerf_line_free(fresh);
}

void
kerf_line_prepend(KerfLine *line, const KerfLine *prefix)
{
    for (guint i = 0; i < line->spans->len; i++)
        span_at(line, i)->end += prefix->text->len;
    g_array_prepend_vals(line->spans, prefix->spans->data, prefix->spans->len);
    g_string_prepend_len(line->text, prefix->text->str, prefix->text->len);
    line->width += prefix->width;
    line->lead += prefix->text->len;
}

void
kerf_line_restyle(KerfLine *line, gsize start, gsize end, KerfStyle style)
{
    KerfLine *fresh = kerf_line_new();
    guint span = 0;
    append_slice(fresh, line, 0, start, &span);
    add_safe(fresh, style, line->text->str + start, end - start);
    append_slice(fresh, line, end, line->text->len, &span);
    replace_text(line, fresh);
}

void
kerf_line_pad(KerfLine *line, int width)
{
    while (line->width < width)
        add_safe(line, line->fill, " ", 1);
}

void
kerf_line_clip(KerfLine *line, int width)
{
    if (line->width <= MAX(width, 0))
        return;
    gsize length = kerf_cells_fit(line->text->str, line->text->len, width - 1);
    guint last = 0;
    while (span_at(line, last)->end <= length)
        last++;
    g_array_set_size(line->spans, last + 1);
    span_at(line, last)->end = length;
    g_string_truncate(line->text, length);
    line->lead = MIN(line->lead, length);
    line->width = kerf_cells_count(line->text->str, length);
    if (width > 0)
        kerf_line_add(line, span_at(line, last)->style, "…");
}

GPtrArray *
kerf_lines_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)kerf_line_free);
}

KerfLine *
kerf_lines_add(GPtrArray *lines, KerfStyle style, const char *text)
{
    KerfLine *line = kerf_line_of(style, text);
    g_ptr_array_add(lines, line);
    return line;
}

void
kerf_lines_indent(GPtrArray *lines, guint from, const KerfLine *first, const KerfLine *rest)
{
    for (guint i = from; i < lines->len; i++)
        kerf_line_prepend(lines->pdata[i], i == from ? first : rest);
}

static void
wrap_line(GPtrArray *lines, const KerfLine *line, KerfFlow flow, gboolean first)
{
    const char *text = line->text->str;
    gsize start = 0;
    guint span = 0;
    do {
        KerfLine *row = kerf_line_new();
        row->fill = line->fill;
        const KerfLine *prefix = first ? flow.first : flow.rest;
        if (prefix != NULL)
            kerf_line_append(row, prefix);
        else if (flow.first != NULL)
            kerf_line_pad(row, flow.first->width);
        row->lead = row->text->len;
        gsize next = start + kerf_cells_row(text + start, line->text->len - start,
                                            flow.width - row->width, flow.wrap);
        gsize end = next;
        while (flow.wrap == KERF_WRAP_WORDS && end > start && text[end - 1] == ' ')
            end--;
        append_slice(row, line, start, end, &span);
        g_ptr_array_add(lines, row);
        start = next;
        first = FALSE;
    } while (start < line->text->len);
}

void
kerf_lines_wrap(GPtrArray *lines, const KerfLine *line, KerfFlow flow)
{
    wrap_line(lines, line, flow, TRUE);
}

void
kerf_lines_wrap_text(GPtrArray *lines, KerfStyle style, const char *text, KerfFlow flow)
{
    const char *at = text;
    do {
        gsize length = strcspn(at, "\n");
        g_autoptr(KerfLine) line = kerf_line_new();
        line->fill = style & KERF_ROLE_MASK;
        kerf_line_add_len(line, style, at, length - (length > 0 && at[length - 1] == '\r'));
        wrap_line(lines, line, flow, at == text);
        at += length + (at[length] == '\n');
    } while (*at != '\0');
}
