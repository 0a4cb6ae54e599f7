/* call.h: one tool call, from its start to its recorded result. */
#pragma once

#include "agent/guardrails.h"
#include "agent/tether.h"

/* What the calls of one reply share. */
typedef struct {
    const KerfAgent *agent;
    GCancellable *cancellable;
    KerfGuardrails *rails; /* may be NULL */
    gboolean resumed;      /* they come from a session file, and some are on record as started */
    gboolean by_user;      /* the user made them, not the model */
    const char *refusal;   /* if set, none is run, and this is each one's result */
    cJSON **images;        /* if set, gets the result's, and the record keeps none of their bytes */
} KerfBatch;

typedef struct {
    KerfBatch batch;
    cJSON *wanted; /* {id, name, arguments} */
    const char *name;
    cJSON *arguments;
    GError *unfit; /* why it must not be run */
    KerfAuthor author;
    KerfTether tether;
    GThread *thread;
} KerfToolCall;

/* These are of the tool that `wanted` names. An eager one may start while its reply streams. */
gboolean kerf_tool_call_is_eager(const KerfAgent *agent, const cJSON *wanted);
gboolean kerf_tool_call_is_parallel(const KerfAgent *agent, const cJSON *wanted);

KerfToolCall *kerf_tool_call_new(const KerfBatch *batch, const cJSON *wanted);

/* Waits for its thread. */
void kerf_tool_call_free(KerfToolCall *call);

/* Records its tool_start. */
void kerf_tool_call_announce(KerfToolCall *call);

/* Runs it and records its result, on this thread or on one of its own. */
void kerf_tool_call_run(KerfToolCall *call);
void kerf_tool_call_spawn(KerfToolCall *call);

/* Spawns it before its reply is on record. Nothing of it is recorded, and it asks nothing, until it
 * has been settled: after its announcement if it is standing, or else to cancel it. */
void kerf_tool_call_spawn_early(KerfToolCall *call);
void kerf_tool_call_settle(KerfToolCall *call, gboolean is_standing);

/* Waits until the call behind `author`, which may be NULL, is settled. Returns whether it stands.
 */
gboolean kerf_author_await_reply(const KerfAuthor *author);
