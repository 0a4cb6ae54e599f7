/* guards.h: the paths that need a yes in every mode. */
#pragma once

#include "permission/rules.h"

/* For reading or writing the canonical `path`, which it borrows. It is `free` if it is not guarded.
 */
KerfSubject kerf_guard_subject(KerfGate *gate, KerfRuleKind access, const char *path,
                               KerfKind kind);
KerfSubject kerf_guard_change(KerfGate *gate, const KerfChange *change);

/* A sentence on why the first guarded one of `subjects` is, or NULL. */
char *kerf_guard_explain(KerfGate *gate, const KerfSubject *subjects);
