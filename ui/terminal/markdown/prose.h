/* prose.h: renders one block of Markdown with md4c. */
#pragma once

#include "terminal/line.h"

typedef struct {
    int width;
    KerfStyle style; /* of plain text */
    guint depth;     /* of the lists around it, which chooses the bullet */
    guint number;    /* replaces that of an item which it starts with, unless 0 */
} KerfProseLayout;

/* What is nested too deeply, or has too many columns, is shown as it was written. */
void kerf_prose_layout(GPtrArray *lines, const GString *source, KerfProseLayout layout);
