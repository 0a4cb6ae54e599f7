/* merge.h: the turn that brings a worktree's work back to its origin, or throws it away. */
#pragma once

#include "session/parts.h"

void kerf_merge_turn(KerfParts *parts, const cJSON *command, GCancellable *cancellable);
