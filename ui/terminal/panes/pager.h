/* pager.h: a full-screen view of something to read. */
#pragma once

#include "terminal/app.h"

/* Returns its transcript, to add items to. */
KerfTranscript *kerf_pager_open(KerfApp *app, const char *title);

/* For a view that is a pager and more. `note` follows the hints, and may be NULL. */
void kerf_pager_draw(KerfTranscript *content, KerfRect screen, const char *title, const char *note);

/* FALSE for a key that does not scroll. */
gboolean kerf_pager_scroll(KerfTranscript *content, KerfKey key);
