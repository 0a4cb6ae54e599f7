/* title.h: has the model name a conversation. */
#pragma once

#include "provider/provider.h"

/* `records` are its `user` and `assistant` records. It makes a provider of its own from
 * `settings`, so it may run beside a turn. */
char *kerf_title_generate(const cJSON *settings, const GPtrArray *records,
                          GCancellable *cancellable, GError **error);
