/* plan_preview.h: the plan on the whole screen. Typing closes it, and starts a revision. */
#pragma once

#include "terminal/app.h"

/* If `key` opened it, and typing goes on at once, that key was the first letter of the revision. */
void kerf_plan_preview_open(KerfApp *app, KerfKey key);
