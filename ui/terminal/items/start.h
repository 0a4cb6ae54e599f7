/* start.h: the start screen, which is the first item of a transcript and scrolls away with it. */
#pragma once

#include "terminal/widgets/item.h"

#include <cJSON.h>

KerfItem *kerf_start_new(void);

/* Copies `sessions`, the result of `list_sessions`, which may be NULL. */
void kerf_start_set_recent(KerfItem *item, const cJSON *sessions);
