/* draft.h: gathers a server's WorkspaceEdits into one changeset. */
#pragma once

#include "place.h"

typedef struct LspDraft LspDraft;

LspDraft *lsp_draft_new(LspUse *use);
void lsp_draft_free(LspDraft *draft);

/* Each builds on those before it. KERF_ERROR_CONFLICT means that the server is to be asked again.
 */
gboolean lsp_draft_add(LspDraft *draft, const cJSON *edit, GError **error);

/* Has the server suppose that the open documents are as drafted. */
void lsp_draft_suppose(LspDraft *draft);

/* Ends the use of the server, since the user may take long, and returns the tool's result. */
char *lsp_draft_propose(LspDraft *draft, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LspDraft, lsp_draft_free)
