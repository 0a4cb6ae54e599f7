/* secrets.h: knows the files that may hold secrets, by their names. Thread-safe. */
#pragma once

#include "workspace/workspace.h"

typedef struct KerfSecrets KerfSecrets;

/* Borrows `workspace`. `patterns` is the setting secret_files. */
KerfSecrets *kerf_secrets_new(KerfWorkspace *workspace, const cJSON *patterns);
void kerf_secrets_free(KerfSecrets *secrets);

/* `path` is canonical. */
gboolean kerf_secrets_name(const KerfSecrets *secrets, const char *path, KerfKind kind);

/* The same, and also for the credentials in the home folder, which no command sees. */
gboolean kerf_secrets_cover(const KerfSecrets *secrets, const char *path, KerfKind kind);
