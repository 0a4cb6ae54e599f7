/* local.h: --local, a model on a llama-server that lives as long as this process. */
#pragma once

#include "invocation.h"
#include "local/module.h"

typedef struct {
    const KerfLocalOps *ops;
    KerfLocalServer *server;
} KerfLocal;

/* Does nothing without --local. Else starts the server and points the invocation's flags at it, or
 * says why it cannot. For the main thread, since the server dies with the thread that starts it. */
gboolean kerf_local_start(KerfLocal *local, KerfInvocation *invocation);
void kerf_local_stop(KerfLocal *local);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KerfLocal, kerf_local_stop)
