/* staged.h: runs a command at once, and asks about what it changed. */
#pragma once

#include "permission/errand.h"

/* Whether the mode has this call's command staged. */
gboolean kerf_staged_is_wanted(KerfGate *gate, const KerfTicket *ticket);

/* Whether rules on writing have commands staged in Auto mode too. */
gboolean kerf_staged_is_for_rules(KerfGate *gate);

/* As kerf_gate_run. If staging does not work for the command, nothing is kept and `*obstacle` says
 * why; `outcome` is then `discarded` if it ran. */
gboolean kerf_staged_run(const KerfErrand *errand, KerfOutcome *outcome, char **obstacle,
                         GError **error);

/* Tells the model that none of the command's changes were made, and `why`. */
void kerf_staged_discard(KerfOutcome *outcome, const char *why);
