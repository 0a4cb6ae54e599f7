/* reactions.h: what the screen does unasked, once a batch of events has reached its chat. */
#pragma once

#include "terminal/app.h"

void kerf_react_to_events(KerfApp *app);
