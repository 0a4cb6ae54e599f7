/* spending.h: what a session's model calls have used: in all, and by turn, model and subagent. */
#pragma once

#include "base/json.h"

typedef struct {
    char *name;
    gint64 input, output, cache_read, ms;
    double dollars;
    gboolean unpriced; /* some of it has no known price */
} KerfSpent;

typedef enum { KERF_BY_TURN, KERF_BY_MODEL, KERF_BY_SUBAGENT, KERF_N_GROUPINGS } KerfGrouping;

/* Starts zeroed. */
typedef struct {
    KerfSpent all;
    GPtrArray *rows[KERF_N_GROUPINGS]; /* the latest KerfSpent, oldest first; or NULL */
} KerfSpending;

void kerf_spending_clear(KerfSpending *spending);
void kerf_spending_begin_turn(KerfSpending *spending, const char *prompt);

/* Takes in an `assistant` or `usage` event. `prices`, which may be NULL, count for one that was
 * stored before kerf recorded models. */
void kerf_spending_add(KerfSpending *spending, const cJSON *event, const cJSON *prices);
