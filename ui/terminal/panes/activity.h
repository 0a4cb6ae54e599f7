/* activity.h: the rows above the input: what the agent is doing, and the prompts that wait. */
#pragma once

#include "terminal/app.h"

/* `with_tasks` adds the current todo and the background commands, for lack of a side pane.
 * `with_statuses` adds the extensions' texts that the status line has no room for. */
void kerf_activity_draw(KerfApp *app, KerfRect area, gboolean with_tasks, gboolean with_statuses);

int kerf_waiting_height(const KerfChat *chat);
void kerf_waiting_draw(const KerfChat *chat, KerfRect area);
