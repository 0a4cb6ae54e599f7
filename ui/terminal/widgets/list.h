/* list.h: the selection and scroll position of a list whose rows are kept elsewhere. */
#pragma once

#include "terminal/canvas.h"
#include "terminal/keys.h"

/* Starts zeroed. Set `count`. */
typedef struct {
    int count, selected, top, height;
} KerfList;

/* Adds the row's text to `line`, which should end up no wider than `width`. */
typedef void (*KerfRowFunc)(KerfLine *line, int index, int width, gboolean selected,
                            gpointer user_data);

/* Moves the selection. FALSE for a key that does not. */
gboolean kerf_list_input(KerfList *list, KerfKey key);

/* Asks only for the rows in view. */
void kerf_list_draw(KerfList *list, KerfRect area, KerfRowFunc row, gpointer user_data);
