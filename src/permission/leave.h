/* leave.h: gets leave to start a command. */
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

gboolean kerf_leave_to_start(const KerfErrand *errand, GError **error);

/* For a direct run of a command that could not be staged, because of `obstacle`. */
gboolean kerf_leave_to_go_direct(const KerfErrand *errand, const char *question,
                                 const char *obstacle, GError **error);

/* What must be allowed for the command to need no yes. */
KerfSubject kerf_leave_subject(const KerfErrand *errand);
