#include "terminal/colour.h"

#include <math.h>

#define HUE_WEIGHT 0.03 /* the distance that a radian of hue counts for in a tint */

enum { FIRST_GREY = 232, BLACK = KERF_RGB, WHITE = KERF_RGB | 0xFFFFFF };

/* Oklab's three axes, and WCAG's luminance. */
typedef struct {
    double lightness, a, b, luminance;
} Seen;

gboolean
kerf_colour_is_known(KerfColour colour)
{
    return colour >= KERF_OWN_COLOURS;
}

KerfColour
kerf_colour_to_rgb(KerfColour colour)
{
    static const int levels[] = { 0x00, 0x5F, 0x87, 0xAF, 0xD7, 0xFF };
    g_return_val_if_fail(kerf_colour_is_known(colour), BLACK);
    if (colour >= KERF_RGB)
        return colour;
    if (colour >= FIRST_GREY)
        return KERF_RGB | (8 + 10 * (colour - FIRST_GREY)) * 0x010101;
    int cube = colour - KERF_OWN_COLOURS;
    return KERF_RGB | levels[cube / 36] << 16 | levels[cube / 6 % 6] << 8 | levels[cube % 6];
}

static int
channel(KerfColour colour, int shift)
{
    return kerf_colour_to_rgb(colour) >> shift & 0xFF;
}

KerfColour
kerf_colour_mix(KerfColour from, KerfColour to, double share)
{
    KerfColour mixed = KERF_RGB;
    for (int shift = 0; shift <= 16; shift += 8)
        mixed |= (int)lround(channel(from, shift) * (1 - share) + channel(to, shift) * share)
                 << shift;
    return mixed;
}

static double
light_of(KerfColour colour, int shift)
{
    double value = channel(colour, shift) / 255.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static Seen
see(KerfColour colour)
{
    double red = light_of(colour, 16), green = light_of(colour, 8), blue = light_of(colour, 0);
    double l = cbrt(0.4122214708 * red + 0.5363325363 * green + 0.0514459929 * blue);
    double m = cbrt(0.2119034982 * red + 0.6806995451 * green + 0.1073969566 * blue);
    double s = cbrt(0.0883024619 * red + 0.2817188376 * green + 0.6299787005 * blue);
    return (Seen){ 0.2104542553 * l + 0.7936177850 * m - 0.0040720468 * s,
                   1.9779984951 * l - 2.4285922050 * m + 0.4505937099 * s,
                   0.0259040371 * l + 0.7827717662 * m - 0.8086757660 * s,
                   0.2126 * red + 0.7152 * green + 0.0722 * blue };
}

static Seen
see_in_palette(KerfColour index)
{
    static Seen palette[KERF_PALETTE_SIZE];
    if (palette[index].lightness == 0)
        palette[index] = see(index);
    return palette[index];
}

static double
contrast_of(Seen a, Seen b)
{
    return (MAX(a.luminance, b.luminance) + 0.05) / (MIN(a.luminance, b.luminance) + 0.05);
}

static double
distance_of(Seen a, Seen b)
{
    return hypot(a.lightness - b.lightness, hypot(a.a - b.a, a.b - b.b));
}

static gboolean
is_grey(Seen seen)
{
    return hypot(seen.a, seen.b) < 0.04;
}

double
kerf_colour_contrast(KerfColour a, KerfColour b)
{
    return contrast_of(see(a), see(b));
}

gboolean
kerf_colour_is_dark(KerfColour colour)
{
    return kerf_colour_contrast(colour, WHITE) > kerf_colour_contrast(colour, BLACK);
}

double
kerf_colour_distance(KerfColour a, KerfColour b)
{
    return distance_of(see(a), see(b));
}

/* From 0 to pi. */
static double
hue_gap(Seen a, Seen b)
{
    return fabs(atan2(a.a * b.b - a.b * b.a, a.a * b.a + a.b * b.b));
}

static KerfColour
search(Seen wanted, Seen other, double contrast, gboolean hued)
{
    KerfColour best = KERF_OWN_COLOURS;
    double least = INFINITY;
    for (KerfColour index = KERF_OWN_COLOURS; index < KERF_PALETTE_SIZE; index++) {
        Seen seen = see_in_palette(index);
        gboolean suits = hued ? !is_grey(seen) : is_grey(seen) || !is_grey(wanted);
        if (!suits || contrast_of(seen, other) < contrast)
            continue;
        double distance = distance_of(seen, wanted);
        if (hued)
            distance += HUE_WEIGHT * hue_gap(seen, wanted);
        if (distance < least) {
            least = distance;
            best = index;
        }
    }
    return best;
}

KerfColour
kerf_colour_nearest(KerfColour colour, KerfColour other, double contrast)
{
    return search(see(colour), see(other), contrast, FALSE);
}

KerfColour
kerf_colour_nearest_hued(KerfColour colour, KerfColour other, double contrast)
{
    return search(see(colour), see(other), contrast, TRUE);
}

KerfColour
kerf_colour_hue(KerfColour colour)
{
    static const struct {
        double below; /* degrees round Oklab's axis of lightness */
        KerfColour hue;
    } arcs[] = { { 45, KERF_COLOUR_RED },    { 115, KERF_COLOUR_YELLOW },
                 { 175, KERF_COLOUR_GREEN }, { 230, KERF_COLOUR_CYAN },
                 { 285, KERF_COLOUR_BLUE },  { 355, KERF_COLOUR_MAGENTA } };
    Seen seen = see(colour);
    if (is_grey(seen))
        return KERF_COLOUR_DEFAULT;
    double angle = fmod(atan2(seen.b, seen.a) * 180 / G_PI + 360, 360);
    for (gsize i = 0; i < G_N_ELEMENTS(arcs); i++)
        if (angle < arcs[i].below)
            return arcs[i].hue;
    return KERF_COLOUR_RED;
}
