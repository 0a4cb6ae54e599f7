/* item.h: one entry of a transcript. It is laid out only when it comes into view, and keeps its
 * rows until it or the width changes. Each kind, in items/, starts with a KerfItem.
 *
 * An item's own rows are its part 0. One that can be long has more parts after them, each laid out
 * by itself, so that showing an item costs no more than what is seen of it. */
#pragma once

#include "terminal/widgets/slices.h"

#include <cJSON.h>

typedef struct KerfItem KerfItem;

typedef enum { KERF_DETAIL_USUAL, KERF_DETAIL_COMPACT, KERF_DETAIL_EXPANDED } KerfDetail;

/* Something in an item that can be copied. */
typedef struct {
    const char *noun;
    guint first_part, last_part;
} KerfClip;

/* All but `layout` may be left out. */
typedef struct {
    /* Brings `lines` up to date for `width`. They are empty, unless only kerf_item_grew was called
     * since the last time. */
    void (*layout)(KerfItem *item);
    /* Frees what the kind added. */
    void (*clear)(KerfItem *item);
    /* No blank row comes between two of these, if the first is a single row. */
    gboolean tight;
    /* It heeds `detail`, and its further parts are shown only when it is expanded. */
    gboolean folds;

    /* The further parts, which count from 1. They are counted before any is asked for. */
    guint (*count_parts)(KerfItem *item);
    void (*layout_part)(KerfItem *item, guint part, GPtrArray *lines);
    /* Text with all the words of a part, so that a search need not lay out the others. */
    KerfSlice (*source)(KerfItem *item, guint part);

    /* Clip 0 is the whole item, and any others are its code blocks. `about` starts as the whole. */
    guint (*count_clips)(KerfItem *item);
    char *(*clip)(KerfItem *item, guint index, KerfClip *about);

    /* These let an old item leave memory: `unpack` makes its like from what `pack` returned, and
     * may steal from that. `previous` is the item before it, if they were packed together. */
    cJSON *(*pack)(KerfItem *item);
    KerfItem *(*unpack)(cJSON *packed, KerfItem *previous);
} KerfItemOps;

struct KerfItem {
    const KerfItemOps *ops;
    GPtrArray *lines;
    GPtrArray *parts; /* the rows of each further part; NULL where it is not laid out */
    int width;
    KerfDetail detail;
    gboolean stale;

    /* These belong to its transcript. */
    guint index;
    KerfItem *previous; /* when it was added, and only until either is put away */
    gboolean flipped;   /* expanded while the others are not, or the reverse */
};

/* `size` is that of the kind's struct, which is zeroed. */
gpointer kerf_item_new(const KerfItemOps *ops, gsize size);
void kerf_item_free(KerfItem *item);

/* Leaves it with nothing to show, and of no kind. Pointers to it stay good. */
void kerf_item_erase(KerfItem *item);

void kerf_item_changed(KerfItem *item);

/* Like kerf_item_changed, but the layout function is left the old rows to build on. */
void kerf_item_grew(KerfItem *item);

/* Only `count` of the further parts have changed. It may reach past the last. */
void kerf_item_parts_changed(KerfItem *item, guint first, guint count);

void kerf_item_set_detail(KerfItem *item, KerfDetail detail);

/* Its own rows, valid until the item changes. An item without rows or parts takes no room. */
const GPtrArray *kerf_item_lines(KerfItem *item, int width);

/* Both count part 0. */
guint kerf_item_count_parts(KerfItem *item);
guint kerf_item_count_shown_parts(KerfItem *item);

const GPtrArray *kerf_item_part(KerfItem *item, guint part, int width);

guint kerf_item_count_clips(KerfItem *item);

/* Returns its text. */
char *kerf_item_clip(KerfItem *item, guint index, KerfClip *about);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfItem, kerf_item_free)
