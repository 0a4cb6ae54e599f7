/* landlock.h: with namespaces, a second fence around writing, which also stops what a read-only
 * mount lets through: FIFOs and unix sockets. Without them, the only fence around files. */
#pragma once

#include "plan.h"

#include <stdbool.h>

/* Needs no_new_privs. Returns whether this kernel's Landlock fences unix sockets. */
bool apply_landlock(const Plan *plan);
