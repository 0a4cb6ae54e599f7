/* draft.h: builds a changeset from a tool's operations. Each sees the effect of those before it.
 * Nothing is written. */
#pragma once

#include "base/json.h"
#include "workspace/workspace.h"

/* `operations` is the `changes` of docs/services.md. */
KerfChangeset *kerf_draft_changeset(KerfWorkspace *workspace, const cJSON *operations,
                                    GCancellable *cancellable, GError **error);
