#include "terminal/widgets/tail.h"

#include "base/text.h"
#include "terminal/widgets/hints.h"

#include <string.h>

enum { LONGEST_ROW = 1024 };

typedef struct {
    gsize start, end;
    gint64 number; /* from 0 */
} Span;

struct KerfTail {
    guint max_lines;
    GString *text;
    GArray *last;      /* the Span of each of the last lines that are not blank */
    Span open;         /* the line being written; `end` is unused */
    gboolean listed;   /* it is the last of `last` */
    gboolean returned; /* it stays until something is written over it */
    gboolean more;     /* a line has left `last` */
};

KerfTail *
kerf_tail_new(guint max_lines)
{
    KerfTail *tail = g_new0(KerfTail, 1);
    tail->max_lines = max_lines;
    tail->text = g_string_new(NULL);
    tail->last = g_array_new(FALSE, FALSE, sizeof(Span));
    return tail;
}

void
kerf_tail_free(KerfTail *tail)
{
    g_array_unref(tail->last);
    g_string_free(tail->text, TRUE);
    g_free(tail);
}

static void
write_on_line(KerfTail *tail, const char *text, gsize length)
{
    if (tail->returned)
        g_string_truncate(tail->text, tail->open.start);
    g_string_append_len(tail->text, text, length);
    if (!tail->listed && strspn(text, " \t") < length) {
        g_array_append_val(tail->last, tail->open);
        tail->listed = TRUE;
    }
    if (tail->last->len > tail->max_lines) {
        g_array_remove_index(tail->last, 0);
        tail->more = TRUE;
    }
    if (tail->listed)
        g_array_index(tail->last, Span, tail->last->len - 1).end = tail->text->len;
}

static void
drop_earlier_half(KerfTail *tail)
{
    static const char note[] = "[earlier output was dropped]\n";
    gsize kept = strlen(note);
    gsize cut = kerf_slice_cut(tail->text->str, tail->text->len - KERF_TAIL_LIMIT / 2);
    g_string_overwrite(tail->text, 0, note);
    g_string_erase(tail->text, kept, cut - kept);
    tail->open.start = MAX(tail->open.start, cut) - cut + kept;
    for (guint i = 0; i < tail->last->len; i++) {
        Span *span = &g_array_index(tail->last, Span, i);
        span->start = MAX(span->start, cut) - cut + kept;
        span->end = MAX(span->end, cut) - cut + kept;
    }
}

void
kerf_tail_feed(KerfTail *tail, const char *text)
{
    while (*text != '\0') {
        gsize length = strcspn(text, "\r\n");
        if (length > 0)
            write_on_line(tail, text, length);
        text += length;
        tail->returned = *text == '\r';
        if (*text == '\n') {
            g_string_append_c(tail->text, '\n');
            tail->open = (Span){ .start = tail->text->len, .number = tail->open.number + 1 };
            tail->listed = FALSE;
        }
        text += *text != '\0';
    }
    if (tail->text->len > KERF_TAIL_LIMIT)
        drop_earlier_half(tail);
}

KerfSlice
kerf_tail_text(const KerfTail *tail)
{
    return (KerfSlice){ tail->text->str, tail->text->len };
}

void
kerf_tail_layout(const KerfTail *tail, GPtrArray *lines, const KerfLine *prefix, int width)
{
    guint first = lines->len;
    if (tail->more) {
        g_autofree char *count =
            kerf_text_count(g_array_index(tail->last, Span, 0).number, "more line", "more lines");
        KerfLine *row = kerf_lines_add(lines, KERF_STYLE_DETAIL, "… ");
        kerf_line_add(row, KERF_STYLE_DETAIL, count);
        kerf_hint_add(row, KERF_ACTION_EXPAND, "expand");
        kerf_line_restyle(row, 0, row->text->len, KERF_STYLE_DETAIL);
    }
    for (guint i = 0; i < tail->last->len; i++) {
        Span span = g_array_index(tail->last, Span, i);
        const char *text = tail->text->str + span.start;
        kerf_line_add_len(kerf_lines_add(lines, KERF_STYLE_DETAIL, ""), KERF_STYLE_DETAIL, text,
                          kerf_text_prefix_length(text, span.end - span.start, LONGEST_ROW));
    }
    kerf_lines_indent(lines, first, prefix, prefix);
    for (guint i = first; i < lines->len; i++)
        kerf_line_clip(lines->pdata[i], width);
}
