/* timeline.h: the session's prompts and checkpoints, to rewind to or fork at. */
#pragma once

#include "terminal/app.h"

void kerf_timeline_open(KerfApp *app);
