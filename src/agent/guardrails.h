/* guardrails.h: notices when a model goes round in circles. One lasts for a turn. Thread-safe. */
#pragma once

#include "agent/agent.h"

typedef struct KerfGuardrails KerfGuardrails;

KerfGuardrails *kerf_guardrails_new(const KerfAgent *agent);
void kerf_guardrails_free(KerfGuardrails *rails);

/* Counts a call's `result`. Returns a warning to add to it, or NULL. `arguments` may be NULL. */
char *kerf_guardrails_observe(KerfGuardrails *rails, const char *name, const cJSON *arguments,
                              const cJSON *result);

/* After a compaction, reading something again is no circle. */
void kerf_guardrails_forget_reads(KerfGuardrails *rails);

/* Fails once a hard stop has been reached. */
gboolean kerf_guardrails_check(KerfGuardrails *rails, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfGuardrails, kerf_guardrails_free)
