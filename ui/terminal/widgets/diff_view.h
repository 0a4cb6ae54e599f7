/* diff_view.h: scrolls through the `files` of a session event. A frame costs only what is in view.
 */
#pragma once

#include "terminal/canvas.h"
#include "terminal/keys.h"
#include "terminal/widgets/diff_index.h"

typedef struct KerfDiffView KerfDiffView;

typedef enum {
    KERF_DIFF_CURSOR = 1 << 0,     /* keys move a cursor from row to row, instead of scrolling */
    KERF_DIFF_NO_HEADING = 1 << 1, /* for one file, whose name is on the screen already */
} KerfDiffViewFlags;

typedef enum { KERF_PART_UNDECIDED, KERF_PART_TAKEN, KERF_PART_LEFT } KerfPartChoice;

/* The row of the cursor; without one, the row last moved to, or else the first in view. */
typedef struct {
    int file, part;                  /* in the index; KERF_DIFF_NONE if the diff is empty */
    int old_number, new_number;      /* 0 if the row has no line of that side */
    const char *old_text, *new_text; /* or NULL; without the sign, and borrowed from `files` */
} KerfDiffPlace;

/* Borrows `files`, an array. */
KerfDiffView *kerf_diff_view_new(const cJSON *files, KerfDiffViewFlags flags);
void kerf_diff_view_free(KerfDiffView *view);

/* The cursor shows only while it is `focused`. */
void kerf_diff_view_draw(KerfDiffView *view, KerfRect area, gboolean focused);

/* Takes the keys of KERF_SCOPE_DIFF and KERF_SCOPE_SCROLL. */
gboolean kerf_diff_view_input(KerfDiffView *view, KerfKey key);

KerfDiffPlace kerf_diff_view_place(const KerfDiffView *view);
const KerfDiffIndex *kerf_diff_view_index(const KerfDiffView *view);

/* How far down the last frame reached, from 0 to 100. */
int kerf_diff_view_percent(const KerfDiffView *view);

void kerf_diff_view_go_to_part(KerfDiffView *view, int part);
void kerf_diff_view_go_to_file(KerfDiffView *view, int file);

/* To the first row that shows this line of a new file, or a later one. */
void kerf_diff_view_go_to_line(KerfDiffView *view, int new_number);

/* Shows each part's choice, and which part is current, in a margin. Borrows `choices`. */
void kerf_diff_view_show_choices(KerfDiffView *view, const KerfPartChoice *choices);
