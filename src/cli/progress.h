/* progress.h: a line on standard error for a long wait. A terminal gets a bar or a count of
 * seconds, redrawn in place; a file gets a line for each step and each tenth of it. */
#pragma once

#include <glib.h>

/* In bytes. A `total` of 0 is unknown. Cheap enough to call for each piece of work. */
void kerf_progress_show(const char *step, gint64 done, gint64 total);

/* Clears the line. */
void kerf_progress_end(void);
