/* diff_rows.h: how one row of an indexed diff looks. Its cost has a bound, whatever the diff. */
#pragma once

#include "terminal/line.h"
#include "terminal/widgets/diff_colours.h"
#include "terminal/widgets/diff_index.h"

/* The least width at which a diff is side by side. */
enum { KERF_DIFF_SPLIT_WIDTH = 116 };

/* A change of this many files comes with a list of them. */
enum { KERF_DIFF_FEWEST_LISTED = 5 };

typedef struct {
    KerfDiffIndex *index;
    KerfDiffColours *colours; /* may be NULL */
    int width;
    gboolean faded;
} KerfDiffPainter;

/* At least one line. */
GPtrArray *kerf_diff_row_lines(const KerfDiffPainter *painter, const KerfDiffRow *row);

/* All that the hunks do not say, such as "  new file". */
KerfLine *kerf_diff_facts(const KerfDiffFile *file);

/* Adds "M path  +3 -1" for a list of files, clipping the path to fit the line in `width`. */
void kerf_diff_add_entry(KerfLine *line, const KerfDiffFile *file, KerfStyle style, int width);

void kerf_diff_add_counts(KerfLine *line, gint64 added, gint64 removed);
