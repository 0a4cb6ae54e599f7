/* quota.h: keeps a command to its share of processes and memory, by measuring it now and then.
 *
 * Resource limits cannot do this: the one on processes exempts root, and those on memory count
 * address space, of which sanitizers, Go and the JVM reserve far more than they use. */
#pragma once

#include "plan.h"

/* Has the kernel refuse processes well past the limit, since a fork bomb outruns measuring. */
void set_backstop(const Plan *plan);

/* The same for root. Only for the init of a new pid namespace. */
void limit_pid_namespace(const Plan *plan);

/* Measures this process's descendants. Returns the KERF_LIMIT_ that they are past, or NULL.
 * `*usage` gets their tasks and megabytes in one number, to tell whether those have grown. */
const char *exceeded_limit(const Plan *plan, long *usage);
