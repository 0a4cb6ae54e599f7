/* guards.h: the paths that need a yes in every mode. Each function returns why, or NULL. */
#pragma once

#include "permission/state.h"

char *kerf_guard_read(KerfGate *gate, const char *path, KerfKind kind);
char *kerf_guard_write(KerfGate *gate, const KerfChange *change);
