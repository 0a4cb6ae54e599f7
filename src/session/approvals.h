/* approvals.h: puts the gate's questions to the front end, one at a time. Thread-safe. */
#pragma once

#include "agent/history.h"
#include "permission/gate.h"

typedef struct KerfApprovals KerfApprovals;

KerfApprovals *kerf_approvals_new(void);
void kerf_approvals_free(KerfApprovals *approvals);

/* Takes `approval`, and waits. Returns the `answer` command, or NULL once cancelled. */
cJSON *kerf_approvals_ask(KerfApprovals *approvals, KerfHistory *history, const KerfTicket *ticket,
                          cJSON *approval);

/* Takes `answer`. One that is not for the open question is dropped. */
void kerf_approvals_answer(KerfApprovals *approvals, cJSON *answer);

/* Says that the cancellation to come is the session closing, which leaves the question open.
 * Returns whether there is one to come back to. */
gboolean kerf_approvals_keep_open(KerfApprovals *approvals);

/* In Auto mode, says yes to the questions that only the mode had asked. Borrows `gate`. */
void kerf_approvals_follow_mode(KerfApprovals *approvals, KerfGate *gate);
