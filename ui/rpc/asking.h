/* asking.h: an `approval` event as plain text, and as the form of an elicitation, which ACP and MCP
 * define alike. Does no I/O. */
#pragma once

#include "base/json.h"

/* All that the user should see of it beside its `question`, with hidden characters spelled out. */
char *kerf_asking_details(const cJSON *approval, gboolean with_hunks);

/* "Always allow RULE"; NULL if it offers no rules. */
char *kerf_asking_always(const cJSON *approval);

gboolean kerf_asking_is_kind(const cJSON *approval, const char *kind);

/* The command that answers it. */
cJSON *kerf_asking_answer(const cJSON *approval, gboolean allow);

/* The same for a no that is given because nobody can be asked. */
cJSON *kerf_asking_unattended(const cJSON *approval);

/* The params of elicitation/create, and the command that its `result` stands for. */
cJSON *kerf_asking_form(const cJSON *approval);
cJSON *kerf_asking_read_form(const cJSON *approval, const cJSON *result);
