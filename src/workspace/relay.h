/* relay.h: passes on a running command's output, and stops the command when it has to. */
#pragma once

#include "sandbox/network/proxy.h"
#include "workspace/runner.h"
#include "workspace/spawn.h"

/* Returns once all of the command's processes have ended, and sees to reaping `child`. `from` has
 * the reading ends of its pipes, which stay the caller's to close. `proxy`, which may be NULL, is
 * served meanwhile. */
KerfExit kerf_relay(KerfChild *child, KerfChildFds from, const KerfCommand *command,
                    KerfProxy *proxy, GCancellable *cancellable);
