/* tail.h: a program's output as a terminal would leave it, and its last lines. */
#pragma once

#include "terminal/widgets/slices.h"

/* Past this, the earlier half is dropped, and a line says so. */
enum { KERF_TAIL_LIMIT = 8 * 1024 * 1024 };

typedef struct KerfTail KerfTail;

KerfTail *kerf_tail_new(guint max_lines);
void kerf_tail_free(KerfTail *tail);

/* `text` is valid UTF-8, and \r in it starts the line again. */
void kerf_tail_feed(KerfTail *tail, const char *text);

/* All of it, valid until it is fed. */
KerfSlice kerf_tail_text(const KerfTail *tail);

/* Adds a row for each of the last lines that are not blank, clipped to `width`, after one that
 * counts those before them. */
void kerf_tail_layout(const KerfTail *tail, GPtrArray *lines, const KerfLine *prefix, int width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfTail, kerf_tail_free)
