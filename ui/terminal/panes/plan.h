/* plan.h: a plan in review: its banner over the input, and the menu under it. The menu is there
 * only while the draft is empty, and starts on the choice that changes nothing. */
#pragma once

#include "terminal/app.h"

enum { KERF_BANNER_ROWS = 2 };

/* Whether a plan is in review, and nothing else is going on. */
gboolean kerf_plan_awaits_review(const KerfChat *chat);

void kerf_plan_draw_banner(const KerfChat *chat, KerfRect area);

/* NULL unless it is to be shown. */
KerfMenu *kerf_plan_menu(KerfChat *chat);

/* FALSE for what belongs to the draft. */
gboolean kerf_plan_input(KerfApp *app, const KerfInput *input);

/* Builds it in `mode`. If that is NULL, the user picks one from the menu. */
void kerf_plan_request_build(KerfApp *app, const char *mode);
