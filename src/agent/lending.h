/* lending.h: runs a tool for another agent. The conversation keeps nothing of it. */
#pragma once

#include "agent/agent.h"

/* `wanted` is {call_id, name, arguments?}. Emits a tool_result whose images have their bytes. Tools
 * that keep kerf's own state are refused, and `beside_turn` so are all that do more than read. */
void kerf_lending_call(const KerfAgent *agent, const cJSON *wanted, gboolean beside_turn,
                       GCancellable *cancellable);
