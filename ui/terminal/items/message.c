#include "terminal/items/message.h"

#include "base/json.h"

#include <string.h>

typedef struct {
    KerfItem item;
    KerfMessageKind kind;
    char *text;
    gsize length;
} Message;

static const struct {
    const char *mark;
    KerfStyle mark_style, style;
    KerfRole fill;
} kinds[] = {
    [KERF_MESSAGE_PROMPT] = { "> ", KERF_STYLE_ACCENT | KERF_BOLD, KERF_STYLE_PROMPT,
                              KERF_STYLE_BAND },
    [KERF_MESSAGE_INFO] = { "· ", KERF_STYLE_DETAIL, KERF_STYLE_DETAIL, KERF_STYLE_TEXT },
    [KERF_MESSAGE_WARNING] = { "! ", KERF_STYLE_WARNING | KERF_BOLD, KERF_STYLE_TEXT,
                               KERF_STYLE_TEXT },
    [KERF_MESSAGE_ERROR] = { "✗ ", KERF_STYLE_ERROR | KERF_BOLD, KERF_STYLE_ERROR,
                             KERF_STYLE_TEXT },
};

static KerfSlice
whole_text(KerfItem *item)
{
    const Message *message = (Message *)item;
    return (KerfSlice){ message->text, message->length };
}

static KerfSlice
source(KerfItem *item, guint part)
{
    return kerf_slice_at(whole_text(item), part);
}

static guint
count_parts(KerfItem *item)
{
    return MAX(kerf_slices_count(whole_text(item)), 1) - 1;
}

static void
layout_part(KerfItem *item, guint part, GPtrArray *lines)
{
    KerfMessageKind kind = ((Message *)item)->kind;
    KerfStyle tint = KERF_ON(kinds[kind].fill);
    g_autoptr(KerfLine) mark = kerf_line_of(kinds[kind].mark_style | tint, kinds[kind].mark);
    g_autoptr(KerfLine) margin = kerf_line_of(kinds[kind].fill, "  ");
    kerf_slice_wrap(lines, kinds[kind].style | tint, source(item, part),
                    (KerfFlow){ item->width, KERF_WRAP_WORDS, part == 0 ? mark : margin, margin });
    for (guint i = 0; i < lines->len; i++)
        ((KerfLine *)lines->pdata[i])->fill = kinds[kind].fill;
}

static void
layout(KerfItem *item)
{
    layout_part(item, 0, item->lines);
}

static guint
count_clips(G_GNUC_UNUSED KerfItem *item)
{
    return 1;
}

static char *
clip(KerfItem *item, G_GNUC_UNUSED guint index, KerfClip *about)
{
    const Message *message = (Message *)item;
    if (message->kind == KERF_MESSAGE_PROMPT)
        about->noun = "prompt";
    return g_strdup(message->text);
}

static void
clear(KerfItem *item)
{
    g_free(((Message *)item)->text);
}

static cJSON *
pack(KerfItem *item)
{
    const Message *message = (Message *)item;
    return kerf_json_object("kind", kerf_json_int(message->kind), "text",
                            kerf_json_string(message->text), NULL);
}

static KerfItem *
unpack(cJSON *packed, G_GNUC_UNUSED KerfItem *previous)
{
    return kerf_message_new(kerf_json_get_int(packed, "kind", 0),
                            kerf_json_get_string(packed, "text", ""));
}

KerfItem *
kerf_message_new(KerfMessageKind kind, const char *text)
{
    static const KerfItemOps ops = {
        .layout = layout,
        .clear = clear,
        .count_parts = count_parts,
        .layout_part = layout_part,
        .source = source,
        .count_clips = count_clips,
        .clip = clip,
        .pack = pack,
        .unpack = unpack,
    };
    Message *message = kerf_item_new(&ops, sizeof(Message));
    message->kind = kind;
    message->text = g_utf8_make_valid(text, -1);
    message->length = strlen(message->text);
    return &message->item;
}
