/* frame.h: lays the browser out. */
#pragma once

#include "terminal/browser/state.h"

void kerf_browser_draw(KerfBrowser *browser, KerfRect screen);

/* In place of the files. */
gboolean kerf_browser_shows_outline(const KerfBrowser *browser);
