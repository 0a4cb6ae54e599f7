/* slices.h: cuts plain text into pieces of a few kilobytes, which can be laid out one by one. */
#pragma once

#include "terminal/line.h"

/* Valid UTF-8, borrowed and not terminated. */
typedef struct {
    const char *text;
    gsize length;
} KerfSlice;

/* Where to cut `text` at or a little before `offset`: after a line, else a word, else a character.
 */
gsize kerf_slice_cut(const char *text, gsize offset);

guint kerf_slices_count(KerfSlice whole);

/* Appending to `whole` changes none of its slices but the last. */
KerfSlice kerf_slice_at(KerfSlice whole, guint index);

/* As kerf_lines_wrap_text. */
void kerf_slice_wrap(GPtrArray *lines, KerfStyle style, KerfSlice slice, KerfFlow flow);
