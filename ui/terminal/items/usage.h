/* usage.h: a table of what a session has used, as it stood when it was asked for. */
#pragma once

#include "terminal/spending.h"
#include "terminal/widgets/item.h"

KerfItem *kerf_usage_item_new(const KerfSpending *spending);
