/* direct.h: runs a command on the real files, and records for undo what it changed. That is worked
 * out on another thread, while the model replies. */
#pragma once

#include "permission/state.h"

KerfDirect *kerf_direct_new(void);
void kerf_direct_free(KerfDirect *direct);

/* For a command that has been allowed. */
gboolean kerf_direct_run(KerfGate *gate, const KerfTicket *ticket, const KerfCommand *command,
                         KerfExit *exit, GError **error);
