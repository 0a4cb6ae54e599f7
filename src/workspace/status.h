/* status.h: asks git how the workspace differs from HEAD, without writing to the repository. */
#pragma once

#include "base/json.h"
#include "workspace/workspace.h"

/* {repository, files: [{path, status}]}, as docs/session.md describes. */
cJSON *kerf_status_read(KerfWorkspace *workspace, GCancellable *cancellable, GError **error);
