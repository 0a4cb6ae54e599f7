/* diff.h: the `files` of a session event as rows of a transcript: numbered, side by side if there
 * is room, and with the changed words stressed. diff_view.h scrolls through one of any size. */
#pragma once

#include "terminal/line.h"
#include "terminal/widgets/diff_colours.h"

#include <cJSON.h>

typedef struct {
    int width, indent;
    guint max_rows;      /* about; 0 for an approval, which shows thousands and offers the rest */
    const char *subject; /* a path that is on the screen already, and needs no heading, or NULL */
    KerfDiffColours *colours; /* kept from one layout to the next; NULL for no syntax colours */
} KerfDiffLayout;

/* Long lines wrap, and hidden characters are named. Keeps nothing of `files`, which may be NULL. */
void kerf_diff_layout(GPtrArray *lines, const cJSON *files, KerfDiffLayout layout);

/* Adds "  +3 -1" for all of `files`. */
void kerf_diff_add_totals(KerfLine *line, const cJSON *files);
