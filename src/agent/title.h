/* title.h: has the model name a conversation. */
#pragma once

#include "agent/agent.h"

/* `records` are its `user` and `assistant` records. It may run beside a turn. */
char *kerf_title_generate(const KerfAgent *agent, const GPtrArray *records,
                          GCancellable *cancellable, GError **error);
