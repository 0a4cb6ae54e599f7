/* ask.h: a question of the model's, under the input. It takes keys by the rule of question.h, and
 * a draft that was begun keeps them until the user moves down into the question. */
#pragma once

#include "terminal/app.h"

/* These need the chat's approval to have a form. */

/* Call it first in each frame. `visible` says whether the window can show a question. */
void kerf_ask_arm(KerfApp *app, gboolean visible);
gboolean kerf_ask_has_keys(const KerfChat *chat);

int kerf_ask_height(const KerfChat *chat, int width, int limit);

/* Call it after drawing the input, since it may take the caret. */
void kerf_ask_draw(KerfApp *app, KerfRect area, gboolean visible);

/* FALSE for what belongs to the draft. */
gboolean kerf_ask_input(KerfApp *app, const KerfInput *input);
