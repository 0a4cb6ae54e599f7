/* tasks.h: the task panel: a list of the todos, subagents and background commands, over a live view
 * of the selected one, which can take the whole screen. */
#pragma once

#include "terminal/app.h"

void kerf_tasks_pane_open(KerfApp *app);

/* Call it while drawing tasks. Returns whether their spinners turn, and if so asks for a frame. */
gboolean kerf_tasks_pane_animate(KerfApp *app);
