/* calls.h: runs the tool calls of one reply, and records a result for each. */
#pragma once

#include "agent/call.h"

/* The calls that began while their reply streamed. Starts zeroed. */
typedef struct {
    GQueue started;
    gboolean blocked; /* by a call that the later ones must wait for */
} KerfEarly;

/* Takes each call as its arguments end, and starts those that are eager. */
void kerf_early_offer(KerfEarly *early, const KerfBatch *batch, const cJSON *wanted);

/* Their reply is void: cancels them, and waits. */
void kerf_early_clear(KerfEarly *early);

/* `calls` is [{id, name, arguments}]. Neighbours that only read run together, the rest in order.
 * `early` may be NULL. */
void kerf_calls_run(const KerfBatch *batch, const cJSON *calls, KerfEarly *early);

/* One call of the tool `name`. `arguments` is JSON text. */
void kerf_calls_run_one(const KerfBatch *batch, const char *id, const char *name,
                        const char *arguments);

/* What to run when a session was closed during an approval: of the latest reply's calls that have
 * no result, the waiting one, the reads beside it, and all after it. */
cJSON *kerf_calls_unfinished(const KerfAgent *agent);
