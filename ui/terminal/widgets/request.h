/* request.h: spells out what an approval asks for, character by character. */
#pragma once

#include "terminal/widgets/item.h"

#include <cJSON.h>

/* Adds to the rows of `item`. `on_row` is the command or tool that the row above shows in full, or
 * NULL. */
void kerf_request_layout(KerfItem *item, const cJSON *approval, const char *on_row);

/* Adds about `rows` of the start of `text`, behind a bar. */
void kerf_excerpt_layout(KerfItem *item, const char *text, guint rows);
