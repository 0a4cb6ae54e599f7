/* side.h: the pane beside the transcript, with the tasks and the changed files. */
#pragma once

#include "terminal/app.h"

/* Draws it at the right of `area` if there is room and something to show, and returns the rest. */
KerfRect kerf_side_draw(KerfApp *app, KerfRect area);
