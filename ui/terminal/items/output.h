/* output.h: all that a program has printed, as it grows. */
#pragma once

#include "terminal/widgets/item.h"

KerfItem *kerf_output_item_new(void);

/* As kerf_tail_feed. */
void kerf_output_item_feed(KerfItem *item, const char *text);
