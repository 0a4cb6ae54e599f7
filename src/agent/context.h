/* context.h: the system prompt and tool list, which are fixed when an agent begins. */
#pragma once

#include "agent/agent.h"

/* The journal's header. `added` is NULL, or what extensions add to the system prompt. */
cJSON *kerf_context_header(const KerfAgent *agent, const char *first_prompt, const char *added);

/* The same for a subagent, whose kind has this `prompt`. */
cJSON *kerf_context_subagent_header(const KerfAgent *agent, const char *prompt);
