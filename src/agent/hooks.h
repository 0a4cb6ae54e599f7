/* hooks.h: the events that an agent tells extensions of, and what it makes of their answers. */
#pragma once

#include "agent/agent.h"

/* As kerf_hooks_fire. Takes `event`. */
cJSON *kerf_agent_fire(const KerfAgent *agent, const char *name, cJSON *event,
                       GCancellable *cancellable);

/* The prompt as hooks leave it, or NULL if one has consumed it. */
char *kerf_agent_filter_input(const KerfAgent *agent, const char *text, GCancellable *cancellable);

/* Records the header if there is none yet. Returns what hooks have for the model this turn, or
 * NULL. `prompt` is NULL for a turn that does not call the model. */
char *kerf_agent_gather_context(const KerfAgent *agent, const char *title, const char *prompt,
                                GCancellable *cancellable);

/* For what an extension does on the user's behalf. The id is to be freed. */
KerfTicket kerf_agent_own_ticket(char **id, GCancellable *cancellable);
