/* kinds.h: the kinds of subagent: the built-in ones, and those in .agents/agents. */
#pragma once

#include "agent/agent.h"

#define KERF_DEFAULT_KIND "explore"

/* By name: {description, prompt, tools, read_only, model?}. With `warn`, the user is
 * told of each file that is left out. */
cJSON *kerf_kinds_load(const KerfAgent *agent, gboolean warn);
