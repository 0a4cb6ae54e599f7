/* finder.h: finds text in a transcript as it is shown: in any letter case, and across the ends of
 * rows. Only the parts whose source holds every word of it are laid out. */
#pragma once

#include "terminal/widgets/transcript.h"

typedef struct KerfFinder KerfFinder;

typedef struct {
    KerfPlace place;
    gsize offset;    /* in its row */
    gboolean opened; /* its item was expanded to show it */
} KerfMatch;

/* `wanted` is not empty. */
KerfFinder *kerf_finder_new(const char *wanted);
void kerf_finder_free(KerfFinder *finder);

/* Moves `match` to the nearest one before it (`step` is -1) or after it (1), and expands its item
 * if need be. FALSE if there is none. */
gboolean kerf_finder_step(const KerfFinder *finder, KerfTranscript *transcript, KerfMatch *match,
                          int step);

/* Marks the matches in what `transcript` has just drawn. */
void kerf_finder_draw(const KerfFinder *finder, const KerfTranscript *transcript,
                      KerfMatch current);
