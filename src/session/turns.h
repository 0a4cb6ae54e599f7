/* turns.h: the commands that take a turn, one after another on the session's thread. */
#pragma once

#include "session/parts.h"

typedef void (*KerfTurnFunc)(KerfParts *parts, const cJSON *command, GCancellable *cancellable);

/* The table of them is in parts. Each ends with a NULL type. */
typedef struct {
    const char *type;
    KerfTurnFunc run;
} KerfTurnKind;

extern const KerfTurnKind kerf_turns_model[];
extern const KerfTurnKind kerf_turns_git[];

/* NULL if `type` is not such a command. */
KerfTurnFunc kerf_turn_find(const char *type);
