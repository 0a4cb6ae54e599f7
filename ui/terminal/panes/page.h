/* page.h: the frame of a view that fills the screen. */
#pragma once

#include "terminal/chat.h"

/* Draws a header, and `hints` under a rule. Returns the room between. */
KerfRect kerf_page_draw(KerfRect screen, const char *title, const KerfLine *hints);

/* Starts `hints` with a warning if the page hides a question. */
void kerf_page_add_call(KerfLine *hints, const KerfChat *chat);
