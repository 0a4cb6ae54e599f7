/* server.h: runs llama-server. module.h has the contract. */
#pragma once

#include "module.h"

KerfLocalServer *kerf_server_start(const char *program, const char *weights, cJSON *flags,
                                   KerfLocalProgressFunc progress, GError **error);
gboolean kerf_server_stop(KerfLocalServer *server, GError **error);
