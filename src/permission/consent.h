/* consent.h: puts a question to the user. */
#pragma once

#include "permission/state.h"

typedef struct {
    const char *kind; /* of approval, as in docs/session.md */
    const char *text;
    const char *why; /* NULL when it is only the mode that asks */
    cJSON *details;  /* the kind's further members; taken */
} KerfQuestion;

/* Whether even what is not guarded needs a yes. */
gboolean kerf_consent_mode_asks(const KerfGate *gate, const KerfTicket *ticket);

/* Returns the answer if it is a yes. */
cJSON *kerf_consent_obtain(KerfGate *gate, KerfTicket *ticket, KerfQuestion question,
                           GError **error);
gboolean kerf_consent_ask(KerfGate *gate, KerfTicket *ticket, KerfQuestion question,
                          GError **error);

/* Fails as an `answer` of no does. */
gboolean kerf_consent_refused(KerfTicket *ticket, const cJSON *answer, GError **error);
