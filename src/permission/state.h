/* state.h: what the gate's own files share. */
#pragma once

#include "permission/gate.h"

typedef struct KerfDirect KerfDirect;

struct KerfGate {
    KerfWorkspace *workspace;
    char *session;
    KerfMode mode;
    gint review; /* atomic */
    KerfGateListener listener;
    KerfRulebook *rules;
    KerfDirect *direct;

    GMutex lock; /* for the rest */
    char *turn, *title;
    GHashTable *readable;  /* "call id, newline, path": a tool may look at one path several times */
    GHashTable *proposals; /* the changesets that await an answer, by call id; both borrowed */
};

/* The label for an undo record of the running turn. */
cJSON *kerf_gate_label(KerfGate *gate);
