/* trail.h: works out what a direct command changed, from git's status before and after it. Only
 * dirty files are read beforehand, since git holds the clean ones. */
#pragma once

#include "workspace/workspace.h"

/* These two are as workspace.h describes them. */
KerfTrail *kerf_trail_begin(KerfWorkspace *workspace, GCancellable *cancellable, GError **error);
KerfChangeset *kerf_trail_end(KerfWorkspace *workspace, KerfTrail *trail, gint64 ended,
                              cJSON *label);
