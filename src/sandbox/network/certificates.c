#include "sandbox/network/certificates.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

enum { BUNDLE_MB = 16 };

static const char *const variables[] = {
    "SSL_CERT_FILE",     "SSL_CERT_DIR",      "CURL_CA_BUNDLE",    "REQUESTS_CA_BUNDLE",
    "PIP_CERT",          "GIT_SSL_CAINFO",    "GIT_SSL_CAPATH",    "NODE_EXTRA_CA_CERTS",
    "npm_config_cafile", "NPM_CONFIG_CAFILE", "CARGO_HTTP_CAINFO", "DENO_CERT",
    "AWS_CA_BUNDLE",     "NIX_SSL_CERT_FILE",
};

/* SSL_CERT_DIR may list several. NULL if the variable is not set. */
static GStrv
paths_in(const char *variable)
{
    const char *value = g_getenv(variable);
    GStrv paths = value != NULL ? g_strsplit(value, ":", -1) : NULL;
    for (char **path = paths; path != NULL && *path != NULL; path++) {
        char *real = g_path_is_absolute(*path) ? realpath(*path, NULL) : NULL;
        if (real != NULL) {
            g_free(*path);
            *path = real;
        }
    }
    return paths;
}

GStrv
kerf_certificates_announce(GStrv environment)
{
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_auto(GStrv) paths = paths_in(variables[i]);
        g_autofree char *value = paths != NULL ? g_strjoinv(":", paths) : NULL;
        if (value != NULL)
            environment = g_environ_setenv(environment, variables[i], value, TRUE);
    }
    return environment;
}

static gboolean
is_bundle(const char *path)
{
    gsize length;
    g_autofree char *text = kerf_file_read(path, BUNDLE_MB, &length, NULL);
    return text != NULL && strlen(text) == length && strstr(text, "CERTIFICATE-----") != NULL &&
           strstr(text, "PRIVATE KEY") == NULL;
}

/* The variable may name a link in the workspace, which a command can point at any secret. */
static gboolean
holds_only_certificates(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (folder == NULL)
        return is_bundle(path);
    gboolean any = FALSE;
    for (const char *name; (name = g_dir_read_name(folder)) != NULL; any = TRUE) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (!is_bundle(file))
            return FALSE;
    }
    return any;
}

void
kerf_certificates_reveal(KerfLayout *layout)
{
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_auto(GStrv) paths = paths_in(variables[i]);
        for (char **path = paths; path != NULL && *path != NULL; path++) {
            KerfAccess access = kerf_layout_get(layout, *path);
            if ((access == KERF_ACCESS_OWN || access == KERF_ACCESS_HIDE) &&
                holds_only_certificates(*path))
                kerf_layout_set(layout, *path, KERF_ACCESS_READ);
        }
    }
}
