/* tail.h: the last lines of a program's output, in bounded memory. */
#pragma once

#include "terminal/line.h"

typedef struct KerfTail KerfTail;

KerfTail *kerf_tail_new(guint max_lines);
void kerf_tail_free(KerfTail *tail);

/* `text` is valid UTF-8, and \r in it starts the line again. Blank lines are not kept. */
void kerf_tail_feed(KerfTail *tail, const char *text);

/* Adds a row for each line, clipped to `width`, after a "…" if earlier ones were dropped. */
void kerf_tail_layout(const KerfTail *tail, GPtrArray *lines, const KerfLine *prefix, int width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfTail, kerf_tail_free)
