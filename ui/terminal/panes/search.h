/* search.h: a row under the conversation that searches it as the user types. */
#pragma once

#include "terminal/app.h"

void kerf_search_open(KerfApp *app);
