/* state.h: what the gate's own files share. */
#pragma once

#include "permission/gate.h"
#include "permission/secrets.h"

typedef struct KerfDirect KerfDirect;
typedef struct KerfSurvey KerfSurvey;

struct KerfGate {
    KerfWorkspace *workspace;
    char *session;
    gint mode;   /* atomic */
    gint review; /* atomic */
    KerfGateListener listener;
    KerfRulebook *rules;
    KerfSecrets *secrets;
    gint secrets_exposed; /* atomic: the user has let commands run that can read them */
    gint writes;          /* atomic */
    KerfSurvey *survey;
    KerfDirect *direct;

    GMutex lock; /* for the rest */
    char *turn, *title;
    GHashTable *proposals; /* the changesets that await an answer, by call id; both borrowed */
};

/* The label for an undo record of the running turn. */
cJSON *kerf_gate_label(KerfGate *gate);

gboolean kerf_ticket_is_read_only(KerfGate *gate, const KerfTicket *ticket);
