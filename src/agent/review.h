/* review.h: what a reviewing subagent is given. */
#pragma once

#include "agent/agent.h"

/* The prompt, with the diff of `branch`, or if that is NULL of the working files. */
char *kerf_review_brief(const KerfAgent *agent, const char *branch, GCancellable *cancellable,
                        GError **error);
