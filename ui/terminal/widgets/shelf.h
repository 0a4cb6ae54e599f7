/* shelf.h: the items of a transcript, in order. Old ones can be put away, a run at a time, so that
 * a long session does not fill memory; asking for one brings its run back. */
#pragma once

#include "terminal/widgets/item.h"

typedef struct KerfShelf KerfShelf;

KerfShelf *kerf_shelf_new(void);
void kerf_shelf_free(KerfShelf *shelf);

/* Takes `item`. */
void kerf_shelf_add(KerfShelf *shelf, KerfItem *item);

guint kerf_shelf_count(const KerfShelf *shelf);
KerfItem *kerf_shelf_get(KerfShelf *shelf, guint index);

/* NULL if it is away. */
KerfItem *kerf_shelf_peek(const KerfShelf *shelf, guint index);

/* Pointers to the items before `end` may then be void, and from then on those may be erased but not
 * otherwise changed. A run with a flipped item stays. */
void kerf_shelf_put_away(KerfShelf *shelf, guint end);
