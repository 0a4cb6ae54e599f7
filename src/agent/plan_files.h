/* plan_files.h: the plans in .agents/plans. */
#pragma once

#include "workspace/workspace.h"

/* Saves `text` under `name`, or if that is taken under one with a number. Returns the path. */
char *kerf_plan_file_create(KerfWorkspace *workspace, const char *name, const char *text,
                            GError **error);

/* Writes `text` over the plan at `path`, unless that no longer holds `old`: then it is saved beside
 * it. */
char *kerf_plan_file_update(KerfWorkspace *workspace, const char *path, const char *old,
                            const char *text, GError **error);

/* As kerf_plan_read gives it, with its `path`. The name may be in any case, and have its ending. */
cJSON *kerf_plan_file_load(KerfWorkspace *workspace, const char *name, GError **error);

/* [{name, goal}] */
cJSON *kerf_plan_file_list(KerfWorkspace *workspace);
