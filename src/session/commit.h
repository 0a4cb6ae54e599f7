/* commit.h: the turn that commits the session's changes, with a message that the model drafts. */
#pragma once

#include "session/parts.h"

void kerf_commit_turn(KerfParts *parts, const cJSON *command, GCancellable *cancellable);
