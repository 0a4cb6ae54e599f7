/* role.h: keeps subagents from the services that change a session. */
#pragma once

#include "agent/agent.h"

/* Fails for a subagent's request. */
gboolean kerf_agent_require_own(const KerfServiceRequest *request, GError **error);
