#include "terminal/widgets/item.h"

gpointer
kerf_item_new(const KerfItemOps *ops, gsize size)
{
    KerfItem *item = g_malloc0(size);
    *item = (KerfItem){ .ops = ops, .lines = kerf_lines_new(), .stale = TRUE };
    return item;
}

void
kerf_item_free(KerfItem *item)
{
    if (item->ops->clear != NULL)
        item->ops->clear(item);
    g_ptr_array_unref(item->lines);
    g_free(item);
}

void
kerf_item_changed(KerfItem *item)
{
    g_ptr_array_set_size(item->lines, 0);
    item->stale = TRUE;
}

void
kerf_item_grew(KerfItem *item)
{
    item->stale = TRUE;
}

const GPtrArray *
kerf_item_lines(KerfItem *item, int width)
{
    if (width != item->width)
        kerf_item_changed(item);
    item->width = width;
    if (item->stale)
        item->ops->layout(item);
    item->stale = FALSE;
    return item->lines;
}
