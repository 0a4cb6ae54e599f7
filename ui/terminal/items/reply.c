#include "terminal/items/reply.h"

#include <string.h>

enum { MARK_WIDTH = 2 };

typedef struct {
    KerfItem item;
    KerfReplyKind kind;
    GString *text;
    gsize last_row; /* where it starts in `text` */
} Reply;

static void
add_row(Reply *reply, const char *text, gsize length)
{
    GPtrArray *lines = reply->item.lines;
    gboolean thinking = reply->kind == KERF_REPLY_THINKING;
    KerfLine *row = thinking ? kerf_lines_add(lines, KERF_STYLE_BORDER, "┆ ")
                             : kerf_lines_add(lines, KERF_STYLE_ACCENT, lines->len ? "  " : "✦ ");
    while (length > 0 && g_ascii_isspace(text[length - 1]))
        length--;
    kerf_line_add_len(row, thinking ? KERF_STYLE_THINKING : KERF_STYLE_TEXT, text, length);
}

static void
layout(KerfItem *item)
{
    Reply *reply = (Reply *)item;
    const char *text = reply->text->str;
    gsize end = reply->text->len, at = reply->last_row;
    while (end > 0 && g_ascii_isspace(text[end - 1]))
        end--;
    if (item->lines->len == 0)
        at = strspn(text, "\n");
    else
        g_ptr_array_set_size(item->lines, (int)item->lines->len - 1);
    while (at < end) {
        reply->last_row = at;
        at += kerf_cells_row(text + at, end - at, item->width - MARK_WIDTH, KERF_WRAP_WORDS);
        add_row(reply, text + reply->last_row, at - reply->last_row);
    }
}

static void
clear(KerfItem *item)
{
    g_string_free(((Reply *)item)->text, TRUE);
}

KerfItem *
kerf_reply_new(KerfReplyKind kind)
{
    static const KerfItemOps ops = { .layout = layout, .clear = clear };
    Reply *reply = kerf_item_new(&ops, sizeof(Reply));
    reply->kind = kind;
    reply->text = g_string_new(NULL);
    return &reply->item;
}

void
kerf_reply_append(KerfItem *item, const char *text)
{
    g_string_append(((Reply *)item)->text, text);
    kerf_item_grew(item);
}

void
kerf_reply_set(KerfItem *item, const char *text)
{
    Reply *reply = (Reply *)item;
    if (g_str_equal(reply->text->str, text))
        return;
    g_string_assign(reply->text, text);
    kerf_item_changed(item);
}
