/* env.h: opens the workspace that the settings name: a folder here, or that of a `kerf serve`. */
#pragma once

#include "workspace/workspace.h"

/* Under the setting remote_env, `folder` does not count, and a server that passes a request on
 * adds "hops" to the settings. Sentences for the user are added to
 * `notices`. */
KerfWorkspace *kerf_env_open(const char *folder, const cJSON *settings, GPtrArray *notices,
                             GError **error);

/* The `journals` that such a workspace would have, without opening it. `folder` is canonical. */
char *kerf_env_journals(const char *folder, const cJSON *settings, GError **error);
