/* candidates.h: what may stand for a placeholder of a usage line. These only read, start no engine,
 * and take nothing from a workspace but the ids and titles of its sessions. */
#pragma once

#include "base/json.h"

/* An object from each word to its description. It knows SESSION, PROFILE, MODEL, VENDOR, TOOL and
 * EXTENSION, and choices such as "on|off". Any other placeholder has none; completion.c leaves
 * FILE, FOLDER and COMMAND to the shell. */
cJSON *kerf_candidates(const char *placeholder);
