#include "permission/secrets.h"

#include <fnmatch.h>

static const char *const secret_names[] = {
    ".env",
    ".env.*",
    "*.env",
    ".envrc",
    "*.pem",
    "*.key",
    "*.p12",
    "*.pfx",
    "*.jks",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".git-credentials",
    "credentials.json",
    NULL,
};

static const char *const sample_names[] = {
    "*.example", "*.sample", "*.template", "*.dist", "example.env", "sample.env", NULL,
};

static gboolean
matches_any(const char *name, const char *const *patterns)
{
    for (; *patterns != NULL; patterns++) {
        if (fnmatch(*patterns, name, FNM_CASEFOLD) == 0)
            return TRUE;
    }
    return FALSE;
}

gboolean
kerf_is_secret(KerfWorkspace *workspace, const char *path, KerfKind kind)
{
    g_autofree char *name = g_path_get_basename(path);
    /* A folder named .env is a Python environment. */
    return (kind != KERF_KIND_FOLDER && matches_any(name, secret_names) &&
            !matches_any(name, sample_names)) ||
           workspace->ops->hides(workspace, path);
}
