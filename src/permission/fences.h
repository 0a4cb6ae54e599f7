/* fences.h: finds the paths that commands must not read or change: secret files, and what rules
 * forbid. The workspace is searched once a turn, on another thread, while the model replies.
 * Thread-safe. */
#pragma once

#include "permission/state.h"

typedef struct {
    GStrv withheld, frozen, masked; /* as KerfCommand has them */
} KerfFences;

KerfSurvey *kerf_survey_new(void);
void kerf_survey_free(KerfSurvey *survey);
void kerf_survey_begin(KerfGate *gate);

/* Leaves out what a rule allows, and what this call has been allowed to read. If it sets `error`,
 * some may be missing, and nothing may run. */
KerfFences kerf_fences_for(KerfGate *gate, const KerfTicket *ticket, GError **error);

void kerf_fences_clear(KerfFences *fences);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KerfFences, kerf_fences_clear)
