/* progress.h: a task in a few words. Each function takes a `task` event. */
#pragma once

#include "base/json.h"
#include "terminal/line.h"

gboolean kerf_task_is_agent(const cJSON *task);
gboolean kerf_task_has_ended(const cJSON *task);

/* "Subagent" or "Background command". */
const char *kerf_task_noun(const cJSON *task);

/* Two cells. A subagent at work has the spinner if `animated`. */
void kerf_progress_add_mark(KerfLine *line, const cJSON *task, gboolean animated);

/* Its phase, steps and tokens, or its exit code. */
void kerf_progress_add_state(KerfLine *line, const cJSON *task, gboolean in_full);

/* Two spaces and why it waits to try again, else its latest call, if it has either. */
void kerf_progress_add_doing(KerfLine *line, const cJSON *task);
