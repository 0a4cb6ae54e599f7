/* isolation.h: the little that an isolated program may read. */
#pragma once

#include "sandbox/layout.h"

/* The system's programs and libraries, and `program` with the libraries that came with it, but not
 * the home folder or the user's `folders`. Paths are canonical. For KERF_OPTION_ISOLATED, under
 * which a path with no rule cannot be read. */
KerfLayout *kerf_isolation_layout(const char *program, const char *const *folders);
