/* cells.h: measures valid UTF-8 in terminal cells, as kerf_line_add shows it. Needs a UTF-8 locale.
 */
#pragma once

#include <glib.h>

enum { KERF_TAB_CELLS = 4 };

typedef enum {
    KERF_WRAP_WORDS, /* between words; the spaces at a break hang over the edge */
    KERF_WRAP_CELLS, /* at the edge, so that every character is seen */
} KerfWrap;

int kerf_cells_of(gunichar character);
int kerf_cells_count(const char *text, gsize length);

/* The bytes at the start of `text` that fit in `width` cells. */
gsize kerf_cells_fit(const char *text, gsize length, int width);

/* The bytes in the first row of `text`, with the newline if one ends it. At least one character.
 * Appending to a text changes none of its rows but the last. */
gsize kerf_cells_row(const char *text, gsize length, int width, KerfWrap wrap);
