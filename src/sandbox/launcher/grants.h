/* grants.h: adds rules to a Landlock ruleset. */
#pragma once

#include "plan.h"

#include <stdint.h>

/* Newer than the kernel headers of the oldest supported distribution. */
enum { ACCESS_TRUNCATE = 1 << 14 };

/* Does nothing if the folder is missing. */
void grant_folder(int ruleset, const char *path, uint64_t rights);

/* Does with rules alone what the plan's mounts would. `all` are the rights in a writable folder. */
void grant_plan(int ruleset, const Plan *plan, uint64_t all);
