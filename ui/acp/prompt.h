/* prompt.h: what the user writes in the editor, as a command of the session. Does no I/O. */
#pragma once

#include "base/json.h"

/* `blocks` is the `prompt` of session/prompt. Files in `cwd` are mentioned by relative paths. */
cJSON *acp_prompt_read(const cJSON *blocks, const char *cwd, GError **error);

/* The `availableCommands`: those that acp_prompt_read knows, then the result of list_commands. */
cJSON *acp_prompt_commands(const cJSON *of_extensions);
