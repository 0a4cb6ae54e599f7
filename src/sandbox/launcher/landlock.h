/* landlock.h: a second fence around writing, which also stops what a read-only mount lets
 * through: FIFOs and unix sockets. */
#pragma once

#include "plan.h"

/* Needs no_new_privs. */
void apply_landlock(const Plan *plan);
