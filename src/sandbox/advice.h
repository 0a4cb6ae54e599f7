/* advice.h: works out why this system refuses a level of the sandbox, and how to mend that. */
#pragma once

#include <glib.h>

/* For when the full level's set-up has failed. Returns each cause that is in force, followed by
 * its cure, on lines; or NULL if none is known. */
char *kerf_sandbox_advice(void);
