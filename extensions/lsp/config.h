/* config.h: the built-in servers, under the user's lsp.json and a trusted .lsp.json. */
#pragma once

#include "base/json.h"

#include <kerf/tool.h>

/* An object with a setup for each server: {ids, extensions, watched, command?, args, env?,
 * initializationOptions?, settings?, timeoutMs?, starts, injects}. Faults are shown as warnings. */
cJSON *lsp_config_read(KerfCall *call);

/* Takes `members`, and sets them in the user's file, or with `id` in that server's entry. */
gboolean lsp_config_save(KerfCall *call, const char *id, cJSON *members, GError **error);

/* Whether `list` is an array that has `word`, in any letter case. */
gboolean lsp_list_has(const cJSON *list, const char *word);

/* The protocol's name for the language of `path`, or NULL if it is not this server's. */
const char *lsp_setup_language(const cJSON *setup, const char *path);

/* With the program's whole path. NULL if that is not installed. */
cJSON *lsp_setup_argv(KerfCall *call, const cJSON *setup, GError **error);

/* What a path in the configuration means on the workspace's machine. */
char *lsp_config_place(KerfCall *call, const char *path);
