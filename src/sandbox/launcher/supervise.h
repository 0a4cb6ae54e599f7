/* supervise.h: waits for a child, and sees that nothing it started is left behind. */
#pragma once

#include "plan.h"

#include <sys/types.h>

/* Holds back the signals that `supervise` takes. Call it before forking. */
void block_supervised_signals(void);

/* Has `signal` sent to this process when its parent ends. Exits if kerf has gone already. */
void follow_parent(int signal);

/* Returns the child's status as a shell gives it. SIGTERM is passed to `everyone`, a target of
 * kill(2), who are killed after the grace period; SIGHUP kills them at once, and so does
 * going past the limits of `limited`, which may be NULL. */
int supervise(pid_t child, pid_t everyone, const Plan *limited);

/* Kills the processes that this one has adopted as a subreaper, and theirs. */
void kill_orphans(void);
