/* changes.h: the two steps of kerf_gate_apply, for changes that reach the gate another way. */
#pragma once

#include "permission/consent.h"

/* Asks about `changeset`, whose diffs are `files`, and returns the answer if it is a yes.
 * `question` needs no kind, and its details may be NULL. */
cJSON *kerf_changes_propose(KerfGate *gate, KerfTicket *ticket, const KerfChangeset *changeset,
                            const cJSON *files, KerfQuestion question, GError **error);

/* Returns the warnings about `changeset` for its approval, or NULL. */
char *kerf_changes_examine(KerfGate *gate, const KerfTicket *ticket,
                           const KerfChangeset *changeset);

/* Keeps those for the call's result. `written` says that all was written as it was proposed. */
void kerf_changes_pass_on(KerfTicket *ticket, const char *warnings, gboolean written);

/* A KerfSubject for each change, borrowed from `changeset`. What is not guarded is free unless it
 * `asks`. So is what is not shown. */
GArray *kerf_changes_subjects(KerfGate *gate, const KerfChangeset *changeset, gboolean asks);

/* Writes what `answer` makes of it, or all of it if that is NULL. A revision fails as gate.h says.
 * The undo record gets `label`. */
gboolean kerf_changes_write(KerfGate *gate, KerfTicket *ticket, const KerfChangeset *changeset,
                            const cJSON *files, const cJSON *answer, const cJSON *label,
                            GError **error);
