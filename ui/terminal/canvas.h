/* canvas.h: draws a frame. Everything is clipped to the area it is given, which may be empty.
 * Each frame is drawn whole, and ncurses sends what differs from the last. */
#pragma once

#include "terminal/line.h"

typedef struct {
    int x, y, width, height;
} KerfRect;

/* These cut up to `rows` off `area` and return them. */
KerfRect kerf_rect_take_top(KerfRect *area, int rows);
KerfRect kerf_rect_take_bottom(KerfRect *area, int rows);
KerfRect kerf_rect_take_left(KerfRect *area, int columns);

/* With a margin at each side, if there is room to spare. */
KerfRect kerf_rect_inset(KerfRect area);

/* Starts a blank frame with no caret, and returns the whole screen. */
KerfRect kerf_canvas_begin(void);
void kerf_canvas_end(void);

/* Covers the whole of `row`, which counts from the top of `area`. */
void kerf_canvas_line(KerfRect area, int row, const KerfLine *line);
void kerf_canvas_lines(KerfRect area, const GPtrArray *lines);

/* On the first row, one line at each end. `right` is left out unless both fit. */
void kerf_canvas_ends(KerfRect area, const KerfLine *left, const KerfLine *right);

void kerf_canvas_rule(KerfRect area, KerfStyle style);

/* A line down the first column. */
void kerf_canvas_divider(KerfRect area, KerfStyle style);

/* Puts the terminal's own cursor there, which is where input methods open. */
void kerf_canvas_caret(KerfRect area, int row, int column);
void kerf_canvas_hide_caret(void);
