/* outline.h: the symbols of the selected file, as a list that can be filtered. */
#pragma once

#include "terminal/browser/description.h"
#include "terminal/widgets/list.h"

typedef struct {
    const KerfDescription *description;
    KerfList list;
    GArray *rows;  /* the symbols that match, the best first; all in order for no pattern */
    char *pattern; /* that `rows` were made for, */
    guint version; /* and the description's */
    int least_depth;
} KerfOutline;

/* Borrows `description`. */
KerfOutline *kerf_outline_new(const KerfDescription *description);
void kerf_outline_free(KerfOutline *outline);

/* Call it before the others, whenever anything may have changed. With an empty `pattern` it
 * selects the last symbol that starts by `line`. TRUE if it has selected a new best match. */
gboolean kerf_outline_update(KerfOutline *outline, const char *pattern, int line);

/* That of the selected symbol, or 0. */
int kerf_outline_line(const KerfOutline *outline);

void kerf_outline_move(KerfOutline *outline, int rows);
void kerf_outline_click(KerfOutline *outline, int row);
void kerf_outline_draw(KerfOutline *outline, KerfRect area);
