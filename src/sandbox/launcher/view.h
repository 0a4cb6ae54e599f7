/* view.h: builds the file system that a command sees. */
#pragma once

#include "plan.h"

/* For the first process of a new pid namespace, in a mount namespace of its own. */
void build_view(Plan *plan);
