/* status.h: the last row: where the session works, what it may do, and what it has used. */
#pragma once

#include "terminal/chat.h"

void kerf_status_draw(KerfRect area, const KerfChat *chat);
