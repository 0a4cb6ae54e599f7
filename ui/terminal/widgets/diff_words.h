/* diff_words.h: finds what differs between two versions of a line. */
#pragma once

#include "terminal/widgets/slices.h"

/* Longer lines are not compared. */
enum { KERF_WORDS_MAX_LINE = 2000 };

/* A line, with a bit set for each of its words so that it is cheap to compare with many others. */
typedef struct {
    KerfSlice line;
    guint64 words;
} KerfSketch;

KerfSketch kerf_words_sketch(KerfSlice line);

/* A quick guess at whether one line is an edit of the other. */
gboolean kerf_words_alike(KerfSketch a, KerfSketch b);

/* Sets the flag of each byte of `line` that is in a word that `other` lacks. `changed` starts
 * zeroed, and stays so if the two have little in common. `line_is_old` keeps the two calls for a
 * pair in agreement. */
void kerf_words_mark(KerfSlice line, KerfSlice other, gboolean line_is_old,
                     guint8 changed[KERF_WORDS_MAX_LINE]);
