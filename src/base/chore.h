/* chore.h: clearing up that nobody should have to wait for. Chores run in order, on one thread. */
#pragma once

#include <glib.h>

/* `chore` takes `data`. It may block. */
void kerf_chore_add(GDestroyNotify chore, gpointer data);

/* Returns once there are none left. */
void kerf_chores_wait(void);
