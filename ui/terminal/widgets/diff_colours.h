/* diff_colours.h: keeps the syntax colours of hunks, by their text, so that it serves any diff. */
#pragma once

#include "terminal/highlight.h"

typedef struct KerfDiffColours KerfDiffColours;

/* `ready`, which may be NULL, is called when colours have come, and a new layout would show them.
 */
KerfDiffColours *kerf_diff_colours_new(KerfHighlightFunc ready, gpointer user_data);
void kerf_diff_colours_free(KerfDiffColours *colours);

/* The result lasts as long as `colours`. */
const KerfHighlight *kerf_diff_colours_get(KerfDiffColours *colours, const char *path,
                                           const GString *text);
