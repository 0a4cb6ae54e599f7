/* bars.h: the rows at the top and the bottom of the screen. */
#pragma once

#include "terminal/chat.h"

/* `title` may be NULL. */
void kerf_header_draw(KerfRect area, const char *title);

/* Folder, mode, sandbox level, model and context. */
void kerf_status_draw(KerfRect area, const KerfChat *chat);
