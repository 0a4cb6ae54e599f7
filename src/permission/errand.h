/* errand.h: a command on its way through the gate. */
#pragma once

#include "permission/fences.h"
#include "permission/rules.h"

typedef enum {
    KERF_WAY_STAGED,  /* it is asked about afterwards */
    KERF_WAY_READING, /* a plain read, in the read-only sandbox */
    KERF_WAY_DIRECT,
    KERF_WAY_OUTSIDE,
} KerfWay;

typedef struct {
    KerfGate *gate;
    KerfTicket *ticket;
    const char *text;
    KerfCommand command;
    KerfWay way;
    KerfFences fences;
} KerfErrand;

/* What must be allowed for the command to need no yes. */
KerfSubject kerf_errand_subject(const KerfErrand *errand);
