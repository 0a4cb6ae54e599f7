/* calls.h: runs the tool calls of one reply, and records a result for each. */
#pragma once

#include "agent/history.h"
#include "extension/registry.h"

typedef struct {
    KerfRegistry *registry;
    KerfHistory *history;
    GCancellable *cancellable;
    gboolean resumed;    /* they come from a session file, and some are on record as started */
    gboolean by_user;    /* the user made them, not the model */
    const char *refusal; /* if set, none is run, and this is each one's result */
} KerfBatch;

/* `calls` is [{id, name, arguments}]. Neighbours that only read run together, the rest in order. */
void kerf_calls_run(const KerfBatch *batch, const cJSON *calls);

/* What to run when a session was closed during an approval: of the latest reply's calls that have
 * no result, the waiting one, the reads beside it, and all after it. */
cJSON *kerf_calls_unfinished(const KerfRegistry *registry, const KerfHistory *history);

/* The services through which a tool reaches its session: call.progress and state.*. */
void kerf_calls_add_services(KerfServices *services, KerfHistory *history);
