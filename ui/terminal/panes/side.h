/* side.h: the pane beside the transcript, with the files that the session has changed. */
#pragma once

#include "terminal/chat.h"

/* Draws it at the right of `area` if there is room and something to show, and returns the rest. */
KerfRect kerf_side_draw(KerfRect area, const KerfChat *chat);
