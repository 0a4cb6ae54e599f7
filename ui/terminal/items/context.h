/* context.h: what fills the model's window, as a bar and a table. */
#pragma once

#include "terminal/widgets/item.h"

#include <cJSON.h>

/* Copies `context`, the result of that query. */
KerfItem *kerf_context_item_new(const cJSON *context);
