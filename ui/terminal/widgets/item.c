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
    g_clear_pointer(&item->parts, g_ptr_array_unref);
    g_free(item);
}

static void
lay_out_nothing(KerfItem *item G_GNUC_UNUSED)
{
}

void
kerf_item_erase(KerfItem *item)
{
    static const KerfItemOps ops = { .layout = lay_out_nothing };
    if (item->ops->clear != NULL)
        item->ops->clear(item);
    item->ops = &ops;
    kerf_item_changed(item);
}

void
kerf_item_changed(KerfItem *item)
{
    g_ptr_array_set_size(item->lines, 0);
    kerf_item_parts_changed(item, 1, G_MAXUINT);
    item->stale = TRUE;
}

void
kerf_item_grew(KerfItem *item)
{
    item->stale = TRUE;
}

void
kerf_item_parts_changed(KerfItem *item, guint first, guint count)
{
    for (guint i = first; item->parts != NULL && i < item->parts->len && i - first < count; i++)
        g_clear_pointer(&item->parts->pdata[i], g_ptr_array_unref);
}

void
kerf_item_set_detail(KerfItem *item, KerfDetail detail)
{
    if (item->ops->folds && detail != item->detail)
        kerf_item_changed(item);
    item->detail = detail;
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

guint
kerf_item_count_parts(KerfItem *item)
{
    return 1 + (item->ops->count_parts != NULL ? item->ops->count_parts(item) : 0);
}

guint
kerf_item_count_shown_parts(KerfItem *item)
{
    gboolean folded = item->ops->folds && item->detail != KERF_DETAIL_EXPANDED;
    return folded ? 1 : kerf_item_count_parts(item);
}

static void
free_part(gpointer lines)
{
    if (lines != NULL)
        g_ptr_array_unref(lines);
}

const GPtrArray *
kerf_item_part(KerfItem *item, guint part, int width)
{
    const GPtrArray *own = kerf_item_lines(item, width);
    if (part == 0)
        return own;
    if (item->parts == NULL)
        item->parts = g_ptr_array_new_with_free_func(free_part);
    if (item->parts->len <= part)
        g_ptr_array_set_size(item->parts, (int)part + 1);
    if (item->parts->pdata[part] == NULL) {
        item->parts->pdata[part] = kerf_lines_new();
        if (item->ops->layout_part != NULL)
            item->ops->layout_part(item, part, item->parts->pdata[part]);
    }
    return item->parts->pdata[part];
}

guint
kerf_item_count_clips(KerfItem *item)
{
    return item->ops->count_clips != NULL ? item->ops->count_clips(item) : 0;
}

char *
kerf_item_clip(KerfItem *item, guint index, KerfClip *about)
{
    *about = (KerfClip){ "message", 0, G_MAXUINT };
    return item->ops->clip(item, index, about);
}
