/* filter.h: the seccomp filter, which refuses the system calls that could undo the sandbox or
 * that expose much of the kernel. Without namespaces, it also refuses what they would confine. */
#pragma once

#include "plan.h"

#include <stdbool.h>

void apply_filter(const Plan *plan, bool unix_sockets_fenced);
