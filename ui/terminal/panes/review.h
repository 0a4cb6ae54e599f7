/* review.h: shows any `files` of a session event on the whole screen, only to be read. */
#pragma once

#include "terminal/app.h"

/* Copies both. */
void kerf_review_open(KerfApp *app, const char *title, const cJSON *files);
