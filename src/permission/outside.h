/* outside.h: the gate's part for a command that asks to leave the sandbox. */
#pragma once

#include "permission/state.h"

/* Whether it asks to, and there is one to leave. */
gboolean kerf_outside_is_wanted(const KerfGate *gate, const KerfCommand *command);

/* It needs a yes or a saved rule, in any mode. Takes `details`, which describe the command. */
gboolean kerf_outside_allow(KerfGate *gate, KerfTicket *ticket, const char *text,
                            const KerfCommand *command, cJSON *details, GError **error);
