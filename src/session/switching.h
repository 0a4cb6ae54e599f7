/* switching.h: changes a session's model, and says which it has. */
#pragma once

#include "session/query.h"

/* Adds the members of the `model` event to `event`. */
void kerf_switching_describe(const KerfAgent *agent, cJSON *event);

/* The control set_model. */
cJSON *kerf_switching_set(const KerfQuery *query, GError **error);
