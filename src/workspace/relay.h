/* relay.h: passes on a running command's output, and stops the command when it has to. */
#pragma once

#include "sandbox/network/proxy.h"
#include "workspace/runner.h"
#include "workspace/spawn.h"

/* Returns once `child` has ended, and reaps it. `out` and `err` stay the caller's to close.
 * `proxy`, which may be NULL, is served meanwhile. */
KerfExit kerf_relay(KerfChild *child, int out, int err, const KerfCommand *command,
                    KerfProxy *proxy, GCancellable *cancellable);
