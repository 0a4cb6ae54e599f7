/* turns.h: the commands that take a turn, one after another on the session's thread. */
#pragma once

#include "session/parts.h"

typedef void (*KerfTurnFunc)(KerfParts *parts, const cJSON *command, GCancellable *cancellable);

/* NULL if `type` is not such a command. */
KerfTurnFunc kerf_turn_find(const char *type);
