/* review_amend.h: lets the user edit one file of the pending change, and then asks again about the
 * result. The edits are kept as the `amend` member of the approval's request, whose `version`
 * counts them. */
#pragma once

#include "terminal/app.h"

/* `file` is one of the request's diffs. */
gboolean kerf_review_can_amend(const cJSON *file);

/* `line` is where the editor opens; 0 for the first change. */
void kerf_review_amend(KerfApp *app, const cJSON *file, int line);
