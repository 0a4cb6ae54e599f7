#include "terminal/widgets/tail.h"

#include "base/text.h"

#include <string.h>

enum { LONGEST_LINE = 1024 };

struct KerfTail {
    guint max_lines;
    GQueue finished;
    gboolean dropped;
    GString *open;
    gboolean returned; /* the open line stays until something is written over it */
};

KerfTail *
kerf_tail_new(guint max_lines)
{
    KerfTail *tail = g_new0(KerfTail, 1);
    tail->max_lines = max_lines;
    tail->open = g_string_new(NULL);
    return tail;
}

void
kerf_tail_free(KerfTail *tail)
{
    g_queue_clear_full(&tail->finished, g_free);
    g_string_free(tail->open, TRUE);
    g_free(tail);
}

static gboolean
is_blank(const GString *line)
{
    return strspn(line->str, " \t") == line->len;
}

void
kerf_tail_feed(KerfTail *tail, const char *text)
{
    while (*text != '\0') {
        gsize length = strcspn(text, "\r\n");
        if (length > 0 && tail->returned)
            g_string_truncate(tail->open, 0);
        if (tail->open->len < LONGEST_LINE)
            g_string_append_len(tail->open, text,
                                kerf_text_prefix_length(text, length, LONGEST_LINE));
        text += length;
        tail->returned = *text == '\r';
        if (!is_blank(tail->open) && tail->finished.length == tail->max_lines) {
            g_free(g_queue_pop_head(&tail->finished));
            tail->dropped = TRUE;
        }
        if (*text == '\n') {
            if (!is_blank(tail->open))
                g_queue_push_tail(&tail->finished, g_strdup(tail->open->str));
            g_string_truncate(tail->open, 0);
        }
        text += *text != '\0';
    }
}

static void
add_row(GPtrArray *lines, const KerfLine *prefix, const char *text, int width)
{
    KerfLine *row = kerf_lines_add(lines, KERF_STYLE_TEXT, "");
    kerf_line_append(row, prefix);
    kerf_line_add(row, KERF_STYLE_DETAIL, text);
    kerf_line_clip(row, width);
}

void
kerf_tail_layout(const KerfTail *tail, GPtrArray *lines, const KerfLine *prefix, int width)
{
    if (tail->dropped)
        add_row(lines, prefix, "…", width);
    for (const GList *at = tail->finished.head; at != NULL; at = at->next)
        add_row(lines, prefix, at->data, width);
    if (!is_blank(tail->open))
        add_row(lines, prefix, tail->open->str, width);
}
