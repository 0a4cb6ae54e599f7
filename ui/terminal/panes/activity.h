/* activity.h: the rows above the input: what the agent is doing, and the prompts that wait. */
#pragma once

#include "terminal/app.h"

void kerf_activity_draw(KerfApp *app, KerfRect area);

int kerf_waiting_height(const KerfChat *chat);
void kerf_waiting_draw(const KerfChat *chat, KerfRect area);
