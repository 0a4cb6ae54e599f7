/* queries.h: the commands that have a reply. Each runs on a thread of its own, beside the turn. */
#pragma once

#include "session/parts.h"

/* Returns the `reply` event. `cancellable` is cancelled when the session closes. */
cJSON *kerf_query_answer(KerfParts *parts, const cJSON *query, GCancellable *cancellable);

gboolean kerf_query_is_control(const char *type);
