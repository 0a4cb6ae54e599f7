/* plan_text.h: a plan as Markdown, and back. Does no I/O. */
#pragma once

#include "base/json.h"

enum { KERF_PLAN_MOST_STEPS = 100, KERF_PLAN_MOST_BYTES = 256 * 1024 };

/* `fields` are the arguments of create_plan. */
char *kerf_plan_write(const cJSON *fields);

/* {text, steps, goal?}, from a "## Plan" heading on. NULL if no numbered steps follow one. */
cJSON *kerf_plan_read(const char *markdown, GError **error);
