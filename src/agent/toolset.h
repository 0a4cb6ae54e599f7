/* toolset.h: how the model learns of tools: whole in the header, or by name there or in a note. */
#pragma once

#include "agent/agent.h"

/* Returns the tools to send, and names the others in `system`. */
cJSON *kerf_toolset_offer(const KerfAgent *agent, GString *system);

/* Names those that have come since, if any. */
void kerf_toolset_tell_news(const KerfAgent *agent);

/* All that such notes have named, or NULL. */
char *kerf_toolset_late_names(const KerfAgent *agent);
