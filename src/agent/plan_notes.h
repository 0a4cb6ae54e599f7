/* plan_notes.h: what the model is told in each phase of a plan. */
#pragma once

#include <glib.h>

typedef enum {
    KERF_PHASE_OFF,
    KERF_PHASE_PLANNING,
    KERF_PHASE_REVIEW,
    KERF_PHASE_BUILDING,
    KERF_PHASE_RETRO,
} KerfPhase;

/* For any phase but off. `plan` is its Markdown. That and `path` may be NULL. */
char *kerf_plan_note(KerfPhase phase, const char *plan, const char *path);

extern const char kerf_plan_note_of_ending[];
