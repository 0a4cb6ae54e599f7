/* extension_panes.h: the Markdown that extensions show beside the conversation. */
#pragma once

#include "terminal/app.h"

/* Takes up to `limit` rows off `area`, which is the side pane. */
void kerf_extension_panes_draw(const KerfExtensions *extensions, KerfRect *area, int limit);

/* Without a side pane: names the first, and how to read it, in `room` cells. */
void kerf_extension_panes_add_hint(const KerfExtensions *extensions, KerfLine *line, int room);

/* Gives them the whole screen, one at a time. */
void kerf_extension_panes_open(KerfApp *app);
