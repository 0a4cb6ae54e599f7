/* approval.h: the question under a pending approval, and its answer, by the rule of question.h. */
#pragma once

#include "terminal/app.h"

/* These need an approval to be pending in the chat on the screen. */
int kerf_approval_height(const KerfApp *app, int width);

/* Call it after drawing the transcript. `visible` says whether that had room to show anything. */
void kerf_approval_draw(KerfApp *app, KerfRect area, gboolean visible);

/* FALSE for what is no answer, and so belongs to the draft. */
gboolean kerf_approval_input(KerfApp *app, const KerfInput *input);
