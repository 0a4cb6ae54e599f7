/* compaction.h: marks where the model's context was cut. The summary folds as thinking does. */
#pragma once

#include "terminal/widgets/item.h"

#include <cJSON.h>

KerfItem *kerf_compaction_item_new(void);

/* These take the events `compaction_delta` and `compaction`. */
void kerf_compaction_item_delta(KerfItem *item, const cJSON *event);
void kerf_compaction_item_finish(KerfItem *item, const cJSON *event);
