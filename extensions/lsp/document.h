/* document.h: a file that a server has open. */
#pragma once

#include "text.h"

/* Changed under the server's lock. It lasts until the next lsp_documents_sync. */
typedef struct {
    char *path;
    LspText *text;
    char *stamp;           /* of the file that `text` came from; NULL if it did not */
    gint64 version, epoch; /* as last sent */
    gint64 used;
    cJSON *diagnostics; /* of this version; NULL until they come */
    cJSON *told;        /* the errors that the model has heard of; NULL before the first check */
    gboolean unanswered, doubted; /* see lsp_reports_take */
} LspDocument;
