/* page.h: the frame of a view that fills the screen. */
#pragma once

#include "terminal/canvas.h"

/* Draws a header, and `hints` under a rule. Returns the room between. */
KerfRect kerf_page_draw(KerfRect screen, const char *title, const KerfLine *hints);
