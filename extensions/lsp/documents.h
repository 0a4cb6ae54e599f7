/* documents.h: keeps the files that a server has open in step with the disk. */
#pragma once

#include "files.h"

/* Changed under the server's lock. It lasts until the next lsp_documents_sync. */
typedef struct {
    char *path;
    LspText *text;
    char *stamp;           /* of the file that `text` came from; NULL if it did not */
    gint64 version, epoch; /* as last sent */
    gint64 used;
    cJSON *diagnostics; /* of this version; NULL until they come */
    cJSON *told;        /* the errors that the model has heard of; NULL before the first check */
    gboolean unanswered, doubted; /* see lsp_diagnostics_take */
} LspDocument;

GHashTable *lsp_documents_new(void);

/* Starts the server if need be, waits until it is ready, and tells it all that has changed. */
gboolean lsp_documents_sync(LspUse *use, GError **error);

/* Opens the file, or reads it again if it is open. */
LspDocument *lsp_document_open(LspUse *use, const char *path, GError **error);

/* Sends the text again, so that the server checks it afresh. */
void lsp_document_resend(LspUse *use, LspDocument *document);

/* Has the server suppose another text until the next sync. */
void lsp_document_suppose(LspUse *use, LspDocument *document, LspText *text);

/* Whether the file is still as it was read. */
gboolean lsp_document_is_current(const LspServer *server, const LspDocument *document);

/* {textDocument: {uri}} */
cJSON *lsp_document_params(const LspUse *use, const LspDocument *document);

/* The text that the server's positions in a file refer to. */
LspText *lsp_documents_text(LspUse *use, const char *path, GError **error);
