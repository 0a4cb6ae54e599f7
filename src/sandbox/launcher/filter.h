/* filter.h: the seccomp filter, which refuses the system calls that could undo the sandbox or
 * that expose much of the kernel. */
#pragma once

void apply_filter(void);
