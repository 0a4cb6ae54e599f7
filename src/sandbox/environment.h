/* environment.h: the variables that a command gets. They are allow-listed, so that keys and tokens
 * in kerf's own environment never reach one. */
#pragma once

#include <glib.h>

/* For a command that runs with no confinement. `more` names further variables to pass on. */
GStrv kerf_environment_bare(char *const *more);

/* For a sandboxed command, which sees its temporary folder as `tmp`, and whose build tools keep
 * their caches in the folder `cache`, or in `tmp` if that is NULL. */
GStrv kerf_environment_confined(char *const *more, const char *tmp, const char *cache);
