/* call.h: a tool call: its row, the tail of its output, what it asks for, and what it changed.
 * The functions take the session events of the same names. */
#pragma once

#include "terminal/widgets/item.h"

#include <cJSON.h>

KerfItem *kerf_call_item_new(void);

void kerf_call_item_start(KerfItem *item, const cJSON *event);
void kerf_call_item_output(KerfItem *item, const cJSON *event);
void kerf_call_item_changes(KerfItem *item, cJSON *event); /* steals its files */
void kerf_call_item_result(KerfItem *item, const cJSON *event);

/* `task` is that event, for the subagent that the call started. */
void kerf_call_item_progress(KerfItem *item, const cJSON *task);

/* Shows the whole of `approval`, which is borrowed until this is called again with NULL. */
void kerf_call_item_ask(KerfItem *item, const cJSON *approval);

/* No result is coming, unless it starts again. */
void kerf_call_item_abandon(KerfItem *item);

/* For a row that gets no result. */
void kerf_call_item_end(KerfItem *item, gboolean succeeded);

/* Whether it has output or changes to show. */
gboolean kerf_call_item_has_effects(const KerfItem *item);
