/* prompt.h: the input, which holds the draft, or the reason for declining while one is asked for;
 * and the menus under it. */
#pragma once

#include "terminal/app.h"

int kerf_prompt_height(KerfChat *chat, int width, int limit);
void kerf_prompt_draw(KerfChat *chat, KerfRect area);

/* Edits or sends the draft. */
gboolean kerf_prompt_input(KerfApp *app, const KerfInput *input);
