/* list.h: reads the list of a batch's tasks. */
#pragma once

#include "base/json.h"

/* [{name, key, line, prompt, repository, branch?}], from a file or "-". With a `prompt`, a plain
 * line is a repository. `repository` is an address or an absolute path. `key` stands for what the
 * task asks, wherever it is in the list. The error names the line. */
cJSON *kerf_batch_list_read(const char *path, const char *prompt, GError **error);

/* Gives each task with a repository on this machine the `commit` to start from, its `subfolder`,
 * and the repository's `shallow` file. `path` is the list's, for the error. */
gboolean kerf_batch_list_pin(GPtrArray *tasks, const char *path, GError **error);
