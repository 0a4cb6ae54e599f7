/* rewind.h: the commands that go back in a session, as docs/review.md describes them. */
#pragma once

#include "session/parts.h"

void kerf_rewind_undo(KerfParts *parts, const cJSON *command, GCancellable *cancellable);
void kerf_rewind_redo(KerfParts *parts, const cJSON *command, GCancellable *cancellable);
void kerf_rewind_checkpoint(KerfParts *parts, const cJSON *command, GCancellable *cancellable);
void kerf_rewind_to_point(KerfParts *parts, const cJSON *command, GCancellable *cancellable);
