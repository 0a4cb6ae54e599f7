/* diagnostics.h: a document's errors and warnings, only ever of the text that was last sent. */
#pragma once

#include "documents.h"
#include "listing.h"

/* Waits for them if the server cannot be asked. It has then read the document. */
gboolean lsp_diagnostics_await(LspUse *use, LspDocument *document, GError **error);

/* Asks or waits for them, and returns a copy. */
cJSON *lsp_diagnostics_get(LspUse *use, LspDocument *document, GError **error);

/* Lists the errors and warnings, or only the errors that were not there at the last listing. */
gboolean lsp_diagnostics_list(LspUse *use, LspDocument *document, gboolean only_new,
                              LspListing *listing, GError **error);

/* The handler of file:describe. */
char *lsp_diagnostics_describe(KerfCall *call, GError **error);
