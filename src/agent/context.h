/* context.h: the system prompt and tool list, which are fixed when a session begins. */
#pragma once

#include "agent/instructions.h"
#include "extension/registry.h"

/* The journal's header. `extra` is the user's addition to the system prompt, or NULL. */
cJSON *kerf_context_header(const KerfWorkspace *workspace, const KerfRegistry *registry,
                           KerfInstructions *instructions, const char *extra,
                           const char *first_prompt);
