/* acp.h: the agent's side of the Agent Client Protocol, version 1, on standard input and output. */
#pragma once

#include <kerf/session.h>

/* Serves one editor until it leaves. Each session starts from `options`. */
gboolean kerf_acp_run(const KerfSessionOps *engine, const cJSON *options, GError **error);
