/* status.h: the last row: where the session works, what it may do, and what it has used. */
#pragma once

#include "terminal/chat.h"

/* FALSE if it had no room for the extensions' status texts. */
gboolean kerf_status_draw(KerfRect area, const KerfChat *chat);

/* Those, cut to fit in `room` cells. */
KerfLine *kerf_status_of_extensions(const KerfChat *chat, int room);
