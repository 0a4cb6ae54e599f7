/* review_approval.h: the pending approval of changes, on the whole screen. */
#pragma once

#include "terminal/app.h"

typedef enum {
    KERF_REVIEW_WHOLE,
    KERF_REVIEW_BY_HUNK,
    KERF_REVIEW_PICK_FILE, /* like the first, but it starts in the list of files */
} KerfReviewMode;

/* It closes by itself when the approval ends. */
void kerf_review_approval_open(KerfApp *app, KerfReviewMode mode);

/* The hints for answering `request`, an approval of any kind. */
void kerf_review_approval_add_keys(KerfLine *keys, const cJSON *request, gboolean with_always);

/* Whether part of it can be taken. That drops a command's changes to git, and part of `git stash`
 * would then remove edits and keep no stash. */
gboolean kerf_review_approval_is_divisible(const cJSON *request);
