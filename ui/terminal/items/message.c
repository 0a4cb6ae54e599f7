#include "terminal/items/message.h"

typedef struct {
    KerfItem item;
    KerfMessageKind kind;
    char *text;
} Message;

static const struct {
    const char *mark;
    KerfStyle mark_style, style;
} kinds[] = {
    [KERF_MESSAGE_PROMPT] = { "> ", KERF_STYLE_ACCENT | KERF_BOLD, KERF_STYLE_PROMPT },
    [KERF_MESSAGE_INFO] = { "· ", KERF_STYLE_DETAIL, KERF_STYLE_DETAIL },
    [KERF_MESSAGE_WARNING] = { "! ", KERF_STYLE_WARNING | KERF_BOLD, KERF_STYLE_TEXT },
    [KERF_MESSAGE_ERROR] = { "✗ ", KERF_STYLE_ERROR | KERF_BOLD, KERF_STYLE_ERROR },
};

static void
layout(KerfItem *item)
{
    const Message *message = (Message *)item;
    g_autoptr(KerfLine) mark =
        kerf_line_of(kinds[message->kind].mark_style, kinds[message->kind].mark);
    kerf_lines_wrap_text(item->lines, kinds[message->kind].style, message->text,
                         (KerfFlow){ .width = item->width, .first = mark });
}

static void
clear(KerfItem *item)
{
    g_free(((Message *)item)->text);
}

KerfItem *
kerf_message_new(KerfMessageKind kind, const char *text)
{
    static const KerfItemOps ops = { .layout = layout, .clear = clear };
    Message *message = kerf_item_new(&ops, sizeof(Message));
    message->kind = kind;
    message->text = g_strdup(text);
    return &message->item;
}
