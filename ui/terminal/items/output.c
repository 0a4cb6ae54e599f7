#include "terminal/items/output.h"

#include "terminal/widgets/tail.h"

typedef struct {
    KerfItem item;
    KerfTail *tail;
} Output;

static KerfSlice
whole_text(KerfItem *item)
{
    return kerf_tail_text(((Output *)item)->tail);
}

static void
layout(KerfItem *item)
{
    if (whole_text(item).length == 0)
        kerf_lines_add(item->lines, KERF_STYLE_DETAIL, "It has printed nothing.");
}

static guint
count_parts(KerfItem *item)
{
    return kerf_slices_count(whole_text(item));
}

static void
layout_part(KerfItem *item, guint part, GPtrArray *lines)
{
    kerf_slice_wrap(lines, KERF_STYLE_TEXT, kerf_slice_at(whole_text(item), part - 1),
                    (KerfFlow){ .width = item->width, .wrap = KERF_WRAP_CELLS });
}

static void
clear(KerfItem *item)
{
    kerf_tail_free(((Output *)item)->tail);
}

KerfItem *
kerf_output_item_new(void)
{
    static const KerfItemOps ops = {
        .layout = layout, .clear = clear, .count_parts = count_parts, .layout_part = layout_part
    };
    Output *output = kerf_item_new(&ops, sizeof(Output));
    output->tail = kerf_tail_new(1);
    return &output->item;
}

void
kerf_output_item_feed(KerfItem *item, const char *text)
{
    kerf_tail_feed(((Output *)item)->tail, text);
    kerf_item_changed(item);
}
