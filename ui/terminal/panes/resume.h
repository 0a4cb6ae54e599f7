/* resume.h: the picker of saved sessions, with search and a preview. */
#pragma once

#include "terminal/app.h"

/* `at_start` says that the session on the screen is only there to be asked for the list. `prompt`
 * (borrowed; may be NULL) is sent to the session that is chosen. */
void kerf_resume_open(KerfApp *app, gboolean at_start, const char *prompt);
