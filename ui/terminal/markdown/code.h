/* code.h: the rows of a code block. */
#pragma once

#include "terminal/highlight.h"
#include "terminal/widgets/slices.h"

typedef struct {
    int width;
    guint inset;                    /* columns to take off each line */
    const KerfHighlight *highlight; /* may be NULL */
    gsize offset;                   /* of the code in the text that `highlight` was given */
} KerfCodeLayout;

/* The row above it, which names its language. */
void kerf_code_layout_label(GPtrArray *lines, const char *language, int width);

void kerf_code_layout(GPtrArray *lines, KerfSlice code, KerfCodeLayout layout);
