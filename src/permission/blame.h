/* blame.h: says so when a command has failed on a path that kerf fenced off. */
#pragma once

#include "permission/fences.h"

typedef struct KerfBlame KerfBlame;

/* Listens in on `command`'s output, and must outlive its run. */
KerfBlame *kerf_blame_new(KerfCommand *command);
void kerf_blame_free(KerfBlame *blame);

/* For after a failure. Adds a line to the output for each of `fences` that its end complains of. */
void kerf_blame_tell(KerfBlame *blame, const KerfWorkspace *workspace, const KerfFences *fences);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfBlame, kerf_blame_free)
