/* gather.h: looks at many of this machine's files at once, and for its programs, as workspace.h
 * describes. */
#pragma once

#include "workspace/workspace.h"

gboolean kerf_gather_names(KerfWorkspace *workspace, const char *const *paths, KerfFoundFunc visit,
                           gpointer data, GError **error);
cJSON *kerf_gather(KerfWorkspace *workspace, const char *const *paths, gint64 most_bytes,
                   GCancellable *cancellable, GError **error);

char *kerf_gather_program(KerfWorkspace *workspace, const char *name, gboolean resolved,
                          GError **error);
