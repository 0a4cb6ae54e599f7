/* completion.h: the service model.complete, for an extension's own question to a model. */
#pragma once

#include "agent/agent.h"

void kerf_completion_add_services(KerfAgent *agent);
