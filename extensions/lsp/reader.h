/* reader.h: the worker that runs a server's process, greets it, and answers what it asks. */
#pragma once

#include "server.h"

/* For the server's current run. Takes `argv`, and returns the worker's number. */
guint lsp_reader_start(LspServer *server, KerfCall *call, cJSON *argv);
