/* conduit.h: a session whose events arrive on the main loop. Main thread only. */
#pragma once

#include "base/json.h"

#include <kerf/session.h>

typedef struct KerfConduit KerfConduit;

/* `event` is borrowed. It may close the conduit. */
typedef void KerfConduitFunc(const cJSON *event, gpointer data);

KerfConduit *kerf_conduit_open(const KerfSessionOps *engine, const cJSON *options,
                               KerfConduitFunc *on_event, gpointer data);

/* Takes `command`. */
void kerf_conduit_send(KerfConduit *conduit, cJSON *command);

/* Waits for the session's work to stop. Events that were yet to arrive are dropped. */
void kerf_conduit_close(KerfConduit *conduit);
