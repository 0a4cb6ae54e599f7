/* headless.h: runs one command in a session of its own, with nobody to ask. */
#pragma once

#include "invocation.h"

/* Both are called on the engine's threads. */
typedef struct {
    /* Prints an event as text. Errors and notices are printed for it. */
    void (*show)(const cJSON *event);
    /* Whether an event means that the run has failed, however it ends. May be NULL. */
    gboolean (*fails)(const cJSON *event);
} KerfReporter;

/* Takes `command`, and returns the exit status once its turn has ended or its reply has come. With
 * --json, the events are printed instead. */
int kerf_headless_run(const KerfInvocation *invocation, cJSON *command, KerfReporter reporter);
