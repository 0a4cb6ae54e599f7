/* services.h: the services through which a tool reaches its agent and the user. */
#pragma once

#include "agent/agent.h"

/* Adds these, and those of todos, plans, subagents and background commands. Borrows `agent`. */
void kerf_agent_add_services(KerfAgent *agent);
