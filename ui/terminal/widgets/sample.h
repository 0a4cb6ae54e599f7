/* sample.h: a short made-up conversation with prose, code and a diff, to judge a theme by. */
#pragma once

#include "terminal/line.h"

void kerf_sample_layout(GPtrArray *lines);
