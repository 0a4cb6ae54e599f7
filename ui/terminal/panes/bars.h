/* bars.h: the first row of a view. */
#pragma once

#include "terminal/app.h"

/* `title` may be NULL. */
void kerf_header_draw(KerfRect area, const char *title);

/* The conversation's: its title or, with several live sessions, a tab for each. */
void kerf_tabs_draw(KerfRect area, const KerfApp *app);
