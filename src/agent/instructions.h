/* instructions.h: finds and reads the AGENTS.md files that apply to a session. */
#pragma once

#include "agent/history.h"
#include "permission/gate.h"

typedef struct KerfInstructions KerfInstructions;

/* Borrows both. */
KerfInstructions *kerf_instructions_new(KerfGate *gate, KerfHistory *history);
void kerf_instructions_free(KerfInstructions *instructions);

/* The user's own, then the project's from the repository's root down to the workspace. */
char *kerf_instructions_at_start(KerfInstructions *instructions);

/* Says that a tool used the file at this absolute path. Any thread may call it. */
void kerf_instructions_touch(KerfInstructions *instructions, const char *path);

/* Records a note for each folder above the touched files whose instructions are new to the model.
 */
void kerf_instructions_flush(KerfInstructions *instructions);

/* Looks in each folder again, since a compaction or a rewind may have cut its note. */
void kerf_instructions_forget(KerfInstructions *instructions);
