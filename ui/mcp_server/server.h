/* server.h: offers a session's tools by the Model Context Protocol, on standard input and output.
 */
#pragma once

#include <kerf/session.h>

/* Serves one client until it leaves. `note` gets what is for the user's eyes. */
gboolean kerf_mcp_server_run(const KerfSessionOps *engine, const cJSON *options,
                             void (*note)(const char *text), GError **error);
