/* colour.h: colours as numbers, and how they look to the eye. */
#pragma once

#include <glib.h>

/* The terminal's default, a place in its palette (0 to 255), or KERF_RGB | 0xRRGGBB. */
typedef int KerfColour;

/* The first sixteen are the user's choice, so nothing is known of how they look. */
enum {
    KERF_COLOUR_DEFAULT = -1,
    KERF_COLOUR_RED = 1,
    KERF_COLOUR_GREEN,
    KERF_COLOUR_YELLOW,
    KERF_COLOUR_BLUE,
    KERF_COLOUR_MAGENTA,
    KERF_COLOUR_CYAN,
    KERF_OWN_COLOURS = 16,
    KERF_PALETTE_SIZE = 256,
    KERF_RGB = 1 << 24,
};

/* How many colours a terminal shows. */
typedef enum { KERF_DEPTH_NONE, KERF_DEPTH_16, KERF_DEPTH_256, KERF_DEPTH_DIRECT } KerfDepth;

/* Whether it is RGB or in the fixed part of the palette. The functions below take only these. */
gboolean kerf_colour_is_known(KerfColour colour);

KerfColour kerf_colour_to_rgb(KerfColour colour);

/* `share` of the way from one to the other. */
KerfColour kerf_colour_mix(KerfColour from, KerfColour to, double share);

/* WCAG's ratio, from 1 to 21. */
double kerf_colour_contrast(KerfColour a, KerfColour b);
gboolean kerf_colour_is_dark(KerfColour colour);

/* In Oklab, where black is 1 from white and 0.02 can just be seen. */
double kerf_colour_distance(KerfColour a, KerfColour b);

/* The nearest in the fixed part of the palette with at least `contrast` against `other`.
 * A grey stays grey. */
KerfColour kerf_colour_nearest(KerfColour colour, KerfColour other, double contrast);

/* The same among those that are not grey, for a tint whose hue is its meaning. */
KerfColour kerf_colour_nearest_hued(KerfColour colour, KerfColour other, double contrast);

/* From KERF_COLOUR_RED to KERF_COLOUR_CYAN, or KERF_COLOUR_DEFAULT for a grey. */
KerfColour kerf_colour_hue(KerfColour colour);
