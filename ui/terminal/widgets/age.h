/* age.h: how long ago something was. */
#pragma once

#include "terminal/line.h"

/* Such as "3h ago", padded so that what follows lines up. */
void kerf_age_add(KerfLine *line, double unix_seconds);
