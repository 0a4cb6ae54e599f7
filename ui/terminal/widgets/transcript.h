/* transcript.h: a scrolling list of items. The view is anchored to a row of an item, or follows the
 * end, and nothing counts all rows, so a frame costs the same however many items there are. */
#pragma once

#include "terminal/actions.h"
#include "terminal/canvas.h"
#include "terminal/widgets/item.h"

typedef struct KerfTranscript KerfTranscript;

KerfTranscript *kerf_transcript_new(void);
void kerf_transcript_free(KerfTranscript *transcript);

/* Takes `item`, and returns it. It lives as long as the transcript. */
KerfItem *kerf_transcript_add(KerfTranscript *transcript, KerfItem *item);

/* Of KerfItem, in order. */
const GPtrArray *kerf_transcript_items(const KerfTranscript *transcript);

/* Negative is up. Reaching the end follows it again. */
void kerf_transcript_scroll(KerfTranscript *transcript, int rows);

/* Does an action of KERF_SCOPE_SCROLL, and returns FALSE for any other. */
gboolean kerf_transcript_act(KerfTranscript *transcript, KerfAction action);

void kerf_transcript_follow(KerfTranscript *transcript);

/* Keeps the start of `item` in view until the user scrolls. */
void kerf_transcript_reveal(KerfTranscript *transcript, KerfItem *item);

/* Settles what is in view at this size. Drawing does so too. */
void kerf_transcript_fit(KerfTranscript *transcript, int width, int height);
void kerf_transcript_draw(KerfTranscript *transcript, KerfRect area);

/* As of the last fit. */
gboolean kerf_transcript_shows_end(const KerfTranscript *transcript);
int kerf_transcript_rows_below(const KerfTranscript *transcript, KerfItem *item);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfTranscript, kerf_transcript_free)
