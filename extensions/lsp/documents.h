/* documents.h: keeps the files that a server has open in step with the disk. */
#pragma once

#include "document.h"
#include "files.h"

GHashTable *lsp_documents_new(void);

/* Starts the server if need be, waits until it is ready, and tells it all that has changed. */
gboolean lsp_documents_sync(LspUse *use, GError **error);

/* Opens the file, or reads it again if it is open. */
LspDocument *lsp_document_open(LspUse *use, const char *path, GError **error);

/* Sends the text again, so that the server checks it afresh. */
void lsp_document_resend(LspUse *use, LspDocument *document);

/* Has the server suppose another text until the next sync. */
void lsp_document_suppose(LspUse *use, LspDocument *document, LspText *text);

/* {textDocument: {uri}} */
cJSON *lsp_document_params(const LspUse *use, const LspDocument *document);

/* The text that the server's positions in a file refer to. */
LspText *lsp_documents_text(LspUse *use, const char *path, GError **error);
