/* embedding.h: turns texts into vectors, for extensions. */
#pragma once

#include "agent/agent.h"

/* The "texts" of `asked`, if there are neither too few nor too many. */
cJSON *kerf_embedding_texts(const cJSON *asked, GError **error);

/* {vectors}, with one for each of those. */
cJSON *kerf_embedding_make(const KerfModel *model, const cJSON *texts, GCancellable *cancellable,
                           GError **error);

/* model.embed */
void kerf_embedding_add_services(KerfAgent *agent);
