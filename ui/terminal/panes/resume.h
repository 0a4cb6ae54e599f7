/* resume.h: the list of saved sessions that `kerf --resume` starts with. */
#pragma once

#include "terminal/app.h"

/* The chat on the screen is asked for the list, then replaced by the user's choice, or by a new
 * session. That one is sent `prompt`, which is borrowed and may be NULL. */
void kerf_resume_open(KerfApp *app, const char *prompt);
