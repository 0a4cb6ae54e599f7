/* reader.h: the worker that runs a server's process, greets it, and answers what it asks. */
#pragma once

#include "server.h"

/* Starts a stopped server, and does not wait. KERF_ERROR_NOT_FOUND if it is not installed. */
gboolean lsp_use_start(LspUse *use, GError **error);
