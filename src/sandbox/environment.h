/* environment.h: the variables that a command gets. They are allow-listed, so that keys and tokens
 * in kerf's own environment never reach one. */
#pragma once

#include <glib.h>

/* For a command that runs with no confinement. */
GStrv kerf_environment_bare(void);

/* For a sandboxed command, whose build tools keep their caches in the folder `cache`. */
GStrv kerf_environment_confined(const char *cache);
