/* diff.h: the `files` of a session event as a numbered, unified diff. */
#pragma once

#include "terminal/line.h"

#include <cJSON.h>

typedef struct {
    int width, indent;
    guint max_rows;      /* about; 0 shows everything, as an approval must */
    const char *subject; /* a path that is on the screen already, and needs no heading, or NULL */
} KerfDiffLayout;

/* Long lines wrap, and hidden characters are named. */
void kerf_diff_layout(GPtrArray *lines, const cJSON *files, KerfDiffLayout layout);

/* Adds "  +3 -1" for all of `files`. */
void kerf_diff_add_totals(KerfLine *line, const cJSON *files);
