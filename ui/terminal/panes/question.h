/* question.h: what is common to a question under the transcript and one under a full-screen review.
 * A key answers only while the answer keys are on the screen, and they appear only once the
 * question has been seen and the user has stopped typing. */
#pragma once

#include "terminal/app.h"

/* Call it while drawing the question. `shown_at` starts at 0, and is set by the first call. */
gboolean kerf_question_is_ready(KerfApp *app, gint64 *shown_at, gint64 typed_at);
gboolean kerf_question_awaits_pause(const KerfApp *app, gint64 typed_at);

/* One row if both fit on it, else two. Given one row too narrow for both, it draws the keys. */
int kerf_question_height(const char *question, const KerfLine *keys, int width);
void kerf_question_draw(KerfRect area, const char *question, const KerfLine *keys);

/* The rest are about a chat's pending approval. */

/* In place of its keys: what the user must do for them to appear, if anything. */
void kerf_question_add_obstacle(KerfLine *line, const KerfApp *app, gboolean visible);

/* Tells it from those of any other time or session. NULL if there is none, or it is being stopped.
 */
char *kerf_question_identity(const KerfChat *chat);

/* Takes `take`, that member of the answer, which is NULL for all of it. */
void kerf_question_allow(KerfChat *chat, cJSON *take);
/* FALSE if the question offers no rule. */
gboolean kerf_question_allow_always(KerfChat *chat);

/* If no model would hear the reason, it just declines. */
void kerf_question_ask_why_not(KerfChat *chat);
