/* transcript.h: a scrolling list of items. The view is anchored to a row of an item, or follows the
 * end, and nothing counts all rows, so a frame costs the same however many items there are. */
#pragma once

#include "terminal/actions.h"
#include "terminal/canvas.h"
#include "terminal/widgets/item.h"

typedef struct KerfTranscript KerfTranscript;

/* A row of a part of an item. The blank one before an item is row -1 of its part 0. */
typedef struct {
    guint item, part;
    int row;
} KerfPlace;

KerfTranscript *kerf_transcript_new(void);
void kerf_transcript_free(KerfTranscript *transcript);

/* Takes `item`, and returns it. It lives until it is put away. */
KerfItem *kerf_transcript_add(KerfTranscript *transcript, KerfItem *item);

guint kerf_transcript_count(const KerfTranscript *transcript);

/* Moves old items out of memory, unless the user is reading them. They come back, at other
 * addresses, when they are asked for. */
void kerf_transcript_put_away(KerfTranscript *transcript);

/* Negative is up. Reaching the end follows it again. */
void kerf_transcript_scroll(KerfTranscript *transcript, int rows);

/* Does an action of KERF_SCOPE_SCROLL, and returns FALSE for any other. */
gboolean kerf_transcript_act(KerfTranscript *transcript, KerfAction action);

void kerf_transcript_follow(KerfTranscript *transcript);

/* Keeps the start of `item` in view until the user scrolls. */
void kerf_transcript_reveal(KerfTranscript *transcript, KerfItem *item);

/* Scrolls to `place`, unless it is in view. */
void kerf_transcript_show(KerfTranscript *transcript, KerfPlace place);

/* Expands every item that folds, or folds them again. Returns whether they are now expanded. */
gboolean kerf_transcript_toggle_expanded(KerfTranscript *transcript);

/* The same for one. */
void kerf_transcript_flip(KerfTranscript *transcript, KerfItem *item);

/* The item at `index`, with the detail that it is shown in. */
KerfItem *kerf_transcript_item(const KerfTranscript *transcript, guint index);

/* The rows of the part that `place` is in, which must be shown. */
const GPtrArray *kerf_transcript_rows(const KerfTranscript *transcript, KerfPlace place);

/* Settles what is in view at this size. Drawing does so too. */
void kerf_transcript_fit(KerfTranscript *transcript, int width, int height);
void kerf_transcript_draw(KerfTranscript *transcript, KerfRect area);

/* Lays out what the next frame is likely to show, which starts the work on its colours. */
void kerf_transcript_prepare(KerfTranscript *transcript);

/* As of the last fit. */
gboolean kerf_transcript_shows_end(const KerfTranscript *transcript);
int kerf_transcript_rows_below(const KerfTranscript *transcript, KerfItem *item);
KerfPlace kerf_transcript_bottom(const KerfTranscript *transcript); /* after the last row in view */

/* For marking what was just drawn: where that was, and the KerfPlace of each row there. */
KerfRect kerf_transcript_area(const KerfTranscript *transcript);
GArray *kerf_transcript_places(const KerfTranscript *transcript);

/* Less than, equal to or more than 0, as `a` is before, at or after `b`. */
int kerf_place_compare(KerfPlace a, KerfPlace b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfTranscript, kerf_transcript_free)
