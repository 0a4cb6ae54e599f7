#include "permission/secrets.h"

#include <string.h>

/* The last pattern that matches decides, and the user's come after these. */
static const char built_in[] =
    ".env .env.* *.env .envrc *.pem *.key *.p12 *.pfx *.jks id_rsa id_dsa id_ecdsa id_ed25519 "
    ".netrc .npmrc .pypirc .pgpass .git-credentials credentials.json "
    "!*.example !*.sample !*.template !*.dist !example.env !sample.env";

typedef struct {
    GPatternSpec *spec;
    gboolean exempts, whole_path;
    gboolean own; /* the user's, which may name a folder */
} Pattern;

struct KerfSecrets {
    KerfWorkspace *workspace;
    GArray *patterns;
    gboolean has_own;
};

static void
add_pattern(KerfSecrets *secrets, const char *written, gboolean own)
{
    g_autofree char *lower = g_strstrip(g_ascii_strdown(written, -1));
    Pattern pattern = { .exempts = *lower == '!', .own = own };
    char *text = lower + pattern.exempts;
    if (g_str_has_suffix(text, "/"))
        text[strlen(text) - 1] = '\0';
    if (g_str_has_prefix(text, "**/") && strchr(text + strlen("**/"), '/') == NULL)
        text += strlen("**/");
    pattern.whole_path = strchr(text, '/') != NULL;
    text += g_str_has_prefix(text, "./") ? 2 : *text == '/';
    pattern.spec = g_pattern_spec_new(text);
    g_array_append_val(secrets->patterns, pattern);
    secrets->has_own |= own;
}

KerfSecrets *
kerf_secrets_new(KerfWorkspace *workspace, const cJSON *patterns)
{
    KerfSecrets *secrets = g_new(KerfSecrets, 1);
    *secrets = (KerfSecrets){ workspace, g_array_new(FALSE, FALSE, sizeof(Pattern)), FALSE };
    g_auto(GStrv) usual = g_strsplit(built_in, " ", -1);
    for (char **pattern = usual; *pattern != NULL; pattern++)
        add_pattern(secrets, *pattern, FALSE);
    KERF_JSON_FOREACH(pattern, patterns)
        add_pattern(secrets, pattern->valuestring, TRUE);
    return secrets;
}

void
kerf_secrets_free(KerfSecrets *secrets)
{
    for (guint i = 0; i < secrets->patterns->len; i++)
        g_pattern_spec_free(g_array_index(secrets->patterns, Pattern, i).spec);
    g_array_unref(secrets->patterns);
    g_free(secrets);
}

/* NULL if none matches. A folder named .env is a Python environment. */
static const Pattern *
last_match(const KerfSecrets *secrets, const char *path, KerfKind kind)
{
    const char *slash = strrchr(path, '/'), *name = slash != NULL ? slash + 1 : path;
    gsize path_length = strlen(path), name_length = strlen(name);
    for (guint i = secrets->patterns->len; i-- > 0;) {
        const Pattern *pattern = &g_array_index(secrets->patterns, Pattern, i);
        if ((kind != KERF_KIND_FOLDER || pattern->own) &&
            g_pattern_spec_match(pattern->spec, pattern->whole_path ? path_length : name_length,
                                 pattern->whole_path ? path : name, NULL))
            return pattern;
    }
    return NULL;
}

gboolean
kerf_secrets_name(const KerfSecrets *secrets, const char *path, KerfKind kind)
{
    g_autofree char *name = g_ascii_strdown(kerf_workspace_relative(secrets->workspace, path), -1);
    /* GLib's patterns count on UTF-8. */
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    const Pattern *found = last_match(secrets, valid, kind);
    for (char *slash; secrets->has_own && (found == NULL || !found->own) &&
                      (slash = strrchr(valid, '/')) != NULL;) {
        *slash = '\0';
        const Pattern *above = last_match(secrets, valid, KERF_KIND_FOLDER);
        found = above != NULL ? above : found;
    }
    return found != NULL && !found->exempts;
}

gboolean
kerf_secrets_cover(const KerfSecrets *secrets, const char *path, KerfKind kind)
{
    /* A session holds whatever secrets the user has shown to it. */
    return kerf_secrets_name(secrets, path, kind) || strstr(path, "/.agents/sessions/") != NULL ||
           secrets->workspace->ops->hides(secrets->workspace, path);
}
