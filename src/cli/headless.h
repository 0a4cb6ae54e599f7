/* headless.h: runs one command in a session of its own. */
#pragma once

#include "invocation.h"

/* The first two are called on the engine's threads. */
typedef struct {
    /* Prints an event as text. Errors and notices are printed for it. */
    void (*show)(const cJSON *event);
    /* Whether an event means that the run has failed, however it ends. May be NULL. */
    gboolean (*fails)(const cJSON *event);
    /* Whether an approval is given. Called on the main thread. If it is NULL, nothing is asked. */
    gboolean (*allows)(const KerfInvocation *invocation, const cJSON *approval);
} KerfReporter;

/* Takes `command`, and returns the exit status once its turn has ended or its reply has come. With
 * --json, the events are printed instead. */
int kerf_headless_run(const KerfInvocation *invocation, cJSON *command, KerfReporter reporter);
