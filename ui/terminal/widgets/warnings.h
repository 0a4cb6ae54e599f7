/* warnings.h: what hooks have said against a change, kept beside its question. */
#pragma once

#include "base/json.h"
#include "terminal/canvas.h"

/* Takes at most `most_rows` off the bottom of `area`, and counts the lines that are left out. */
void kerf_warnings_draw(const cJSON *approval, KerfRect *area, int most_rows);
