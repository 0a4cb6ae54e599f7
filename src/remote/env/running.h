/* running.h: one command on a server: passes on its output, input, questions and cancellation. */
#pragma once

#include "env/link.h"
#include "workspace/workspace.h"

/* Stages it if there is a `sift`. Returns the server's result, which has an "exit". */
cJSON *kerf_running_await(KerfLink *link, const KerfCommand *command, KerfSiftFunc sift,
                          gpointer data, GCancellable *cancellable, GError **error);

/* Puts the `reach` of that news to `judge`, and returns the answer to send. */
cJSON *kerf_running_judge(const cJSON *news, KerfReachFunc judge, gpointer data,
                          GCancellable *withdrawn);
