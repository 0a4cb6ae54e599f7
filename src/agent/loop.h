/* loop.h: ask the model, run its calls, take what the user has sent, repeat. */
#pragma once

#include "agent/agent.h"

typedef struct {
    const KerfAgent *agent;
    GCancellable *cancellable;
    gint64 steps;     /* since the user last said to go on */
    gboolean limited; /* it ended at a budget or a guardrail */
} KerfLoop;

/* Goes on until the model has answered. */
gboolean kerf_loop_run(KerfLoop *loop, GError **error);

/* Fails once it is cancelled, or its history cannot be saved. */
gboolean kerf_loop_may_go_on(const KerfLoop *loop, GError **error);

/* Fails unless the user lifts a pause that has this reason. */
gboolean kerf_loop_pause(KerfLoop *loop, const char *why, GError **error);

/* Runs the calls that were open when the session was closed. */
void kerf_loop_resume_calls(const KerfLoop *loop);

/* Reads the files that the latest prompt mentions. */
void kerf_loop_attach_mentions(const KerfLoop *loop, gboolean resumed);
