/* tools.h: the tools of this extension. */
#pragma once

#include "base/json.h"

#include <kerf/tool.h>

#define TASKS_PARAMS(table) .params = (table), .n_params = G_N_ELEMENTS(table)
#define TASKS_NOT_EMPTY "{\"minLength\":1}"

extern const KerfTool tasks_task, tasks_begin_summary, tasks_todo, tasks_ask_user;
extern const KerfTool tasks_create_plan, tasks_update_plan, tasks_complete_plan;

/* A copy of one of the call's arguments, or NULL. */
static inline cJSON *
tasks_argument(KerfCall *call, const char *name)
{
    return kerf_json_copy(kerf_call_get(call, name));
}
