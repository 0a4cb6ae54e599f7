/* view.h: builds the file system that a command sees. */
#pragma once

#include "plan.h"

/* For the first process of a new pid namespace. Moves it to new mount and IPC namespaces. */
void enter_view(Plan *plan);
