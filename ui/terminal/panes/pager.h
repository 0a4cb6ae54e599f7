/* pager.h: a full-screen view of something to read. */
#pragma once

#include "terminal/app.h"

/* Returns its transcript, to add items to. */
KerfTranscript *kerf_pager_open(KerfApp *app, const char *title);
