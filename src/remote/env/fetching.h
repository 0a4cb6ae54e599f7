/* fetching.h: one fetch by a server: passes on its answer and its questions. */
#pragma once

#include "env/link.h"
#include "workspace/fetch.h"

cJSON *kerf_fetching_await(KerfLink *link, const KerfFetch *fetch, GCancellable *cancellable,
                           GError **error);
