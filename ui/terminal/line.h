/* line.h: one row of styled text. It is the only way to the screen, and whatever is added to it is
 * made visible first, so no text reaches the terminal as a control code. */
#pragma once

#include "terminal/cells.h"
#include "terminal/style.h"

typedef struct {
    gsize end; /* in bytes; it starts where the span before it ends */
    KerfStyle style;
} KerfSpan;

/* Change it only through these functions, except for `fill`. */
typedef struct {
    GString *text;
    GArray *spans;
    int width;
    KerfStyle fill; /* of the cells after the text */
    gsize lead;     /* the bytes of margin and marks before its own text, which a search skips */
} KerfLine;

KerfLine *kerf_line_new(void);
KerfLine *kerf_line_of(KerfStyle style, const char *text);
void kerf_line_free(KerfLine *line);

/* Any bytes may be added. Tabs become spaces, and hidden characters, newline too, their names. */
void kerf_line_add(KerfLine *line, KerfStyle style, const char *text);
void kerf_line_add_len(KerfLine *line, KerfStyle style, const char *text, gsize length);
void kerf_line_printf(KerfLine *line, KerfStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For what the user approves: also names joiners, variation selectors and unusual spaces, and marks
 * all that it names. */
void kerf_line_add_exact(KerfLine *line, KerfStyle style, const char *text, gsize length);

void kerf_line_append(KerfLine *line, const KerfLine *more);

/* Puts `prefix` before it, as a part of its lead. */
void kerf_line_prepend(KerfLine *line, const KerfLine *prefix);

/* Gives the bytes from `start` to `end` another style. */
void kerf_line_restyle(KerfLine *line, gsize start, gsize end, KerfStyle style);

/* Adds spaces until it is `width` cells wide. */
void kerf_line_pad(KerfLine *line, int width);

/* Cuts it to `width` cells, ending with "…" if anything was lost. */
void kerf_line_clip(KerfLine *line, int width);

/* An array that owns its lines. */
GPtrArray *kerf_lines_new(void);

/* Adds a line holding `text`, and returns it to be added to. */
KerfLine *kerf_lines_add(GPtrArray *lines, KerfStyle style, const char *text);

/* Prepends `first` to the row at index `from`, and `rest` to those after it. */
void kerf_lines_indent(GPtrArray *lines, guint from, const KerfLine *first, const KerfLine *rest);

/* How to make rows of a long line. */
typedef struct {
    int width; /* with the prefix */
    KerfWrap wrap;
    const KerfLine *first; /* the prefix of the first row, or NULL */
    const KerfLine *rest;  /* of the others; NULL for spaces as wide as `first` */
} KerfFlow;

/* Adds at least one row. */
void kerf_lines_wrap(GPtrArray *lines, const KerfLine *line, KerfFlow flow);

/* The same for text with newlines. */
void kerf_lines_wrap_text(GPtrArray *lines, KerfStyle style, const char *text, KerfFlow flow);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfLine, kerf_line_free)
