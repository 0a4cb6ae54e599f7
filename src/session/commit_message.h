/* commit_message.h: has the model write a commit message, in a talk of its own. */
#pragma once

#include "agent/agent.h"

/* Starts the talk. `files` are diffs, of which only so much is sent; `subjects` may be NULL. */
GPtrArray *kerf_commit_message_brief(const KerfAgent *agent, const cJSON *files,
                                     const char *subjects, const char *hint);

/* Adds the reply to `talk`, and records what it used. */
char *kerf_commit_message_draft(const KerfAgent *agent, GPtrArray *talk, GCancellable *cancellable,
                                GError **error);

/* Adds why the user wants another draft. */
void kerf_commit_message_object(GPtrArray *talk, const char *reason);
