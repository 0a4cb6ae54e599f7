/* effects.h: what a staged command changed that no diff shows. */
#pragma once

#include "base/json.h"
#include "terminal/line.h"

/* Adds rows for the approval's `git`, `deleted` and `ignored`, if it has them. */
void kerf_effects_layout(GPtrArray *lines, const cJSON *approval, int indent, int width);
