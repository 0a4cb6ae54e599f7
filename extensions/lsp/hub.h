/* hub.h: a session's servers. */
#pragma once

#include "server.h"

/* The caller frees the array. The first use reads the configuration. */
GPtrArray *lsp_hub_servers(KerfCall *call);

/* Reads it again. A server that runs keeps its old setup until it is restarted. */
void lsp_hub_reload(KerfCall *call);

/* Each may be NULL. */
LspServer *lsp_hub_for_file(KerfCall *call, const char *path);
LspServer *lsp_hub_for_id(KerfCall *call, const char *id);
