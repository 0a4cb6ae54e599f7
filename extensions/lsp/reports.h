/* reports.h: keeps what a server reports of its documents. Nothing here waits for it. */
#pragma once

#include "document.h"
#include "server.h"

#define LSP_TSSERVER_COMMAND "typescript.tsserverRequest"

/* Under the lock. What such a server publishes unasked is ignored. */
gboolean lsp_reports_are_pulled(const LspServer *server);

/* Under the lock. Takes `diagnostics`, which is NULL for none. */
void lsp_reports_keep(LspDocument *document, cJSON *diagnostics);

/* Takes in textDocument/publishDiagnostics, under the lock. Returns the path if they count. */
char *lsp_reports_take(LspServer *server, cJSON *params);

/* Has the screen ask for them again. */
void lsp_reports_show(KerfCall *call, const char *path);
