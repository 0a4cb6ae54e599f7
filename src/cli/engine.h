/* engine.h: loads the session plane, and other modules that are too heavy to link. */
#pragma once

#include "invocation.h"

#include <kerf/session.h>

/* Settles for the whole process whether its sessions are local or on a server, and puts that
 * server in the option `remote_session`. Fails if the planes that are asked for do not go together.
 */
gboolean kerf_engine_choose(KerfInvocation *invocation, GError **error);

/* The same, for a server that has been found, whatever the settings name. */
void kerf_engine_choose_server(KerfInvocation *invocation, const char *address);

/* A KerfRemoteCallFunc. */
cJSON *kerf_engine_call(const char *url, const char *method, const char *path, const cJSON *body,
                        GError **error);

/* A KerfConnectFunc. */
const KerfSessionOps *kerf_engine_connect(GError **error);

/* A symbol of one of kerf's own libraries, which stays loaded. */
gpointer kerf_engine_load(const char *library, const char *symbol, GError **error);
