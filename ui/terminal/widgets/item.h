/* item.h: one entry of a transcript. It is laid out only when it comes into view, and keeps its
 * rows until it or the width changes. Each kind, in items/, starts with a KerfItem. */
#pragma once

#include "terminal/line.h"

typedef struct KerfItem KerfItem;

typedef struct {
    /* Brings `lines` up to date for `width`. They are empty, unless only kerf_item_grew was called
     * since the last time. */
    void (*layout)(KerfItem *item);
    /* Frees what the kind added. May be NULL. */
    void (*clear)(KerfItem *item);
    /* No blank row comes between two of these, if the first is a single row. */
    gboolean tight;
} KerfItemOps;

struct KerfItem {
    const KerfItemOps *ops;
    GPtrArray *lines;
    int width;
    gboolean stale;
    guint index; /* in its transcript */
};

/* `size` is that of the kind's struct, which is zeroed. */
gpointer kerf_item_new(const KerfItemOps *ops, gsize size);
void kerf_item_free(KerfItem *item);

void kerf_item_changed(KerfItem *item);

/* Like kerf_item_changed, but the layout function is left the old rows to build on. */
void kerf_item_grew(KerfItem *item);

/* Valid until the item changes. An item without rows takes no room. */
const GPtrArray *kerf_item_lines(KerfItem *item, int width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfItem, kerf_item_free)
