/* summary.h: shows a batch's results. */
#pragma once

#include "base/json.h"

/* One line on standard error. */
void kerf_summary_note(const cJSON *result, guint done, guint all);

/* Saves the table and the JSON in `folder`, and prints one of them. Returns how many tasks are not
 * done. Sets `error` if they could not be saved. */
guint kerf_summary_give(const char *folder, const cJSON *tasks, gboolean as_json, GError **error);
