/* start.h: the start screen, which is the first item of a transcript and scrolls away with it. */
#pragma once

#include "terminal/widgets/item.h"

KerfItem *kerf_start_new(void);
