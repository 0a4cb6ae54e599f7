/* catalog.h: finds a workspace's sessions. */
#pragma once

#include "base/json.h"

#define KERF_JOURNAL_FOLDER "sessions"
#define KERF_JOURNAL_SUFFIX ".jsonl"

/* [{id, title, modified}], newest first. */
cJSON *kerf_catalog_list(const char *root, gint64 limit);

/* The one id that starts with `prefix`, or the newest if that is NULL. */
char *kerf_catalog_find(const char *root, const char *prefix, GError **error);
