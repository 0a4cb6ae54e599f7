#include "permission/rules_glob.h"

#include "base/paths.h"

#include <fnmatch.h>
#include <string.h>

char *
kerf_glob_escape(const char *text)
{
    GString *escaped = g_string_new(NULL);
    for (; *text != '\0'; text++) {
        if (strchr("*?[{\\", *text) != NULL)
            g_string_append_c(escaped, '\\');
        g_string_append_c(escaped, *text);
    }
    return g_string_free(escaped, FALSE);
}

char *
kerf_glob_anchor(const char *root, const char *home, const char *pattern, char **rest)
{
    const char *slash = strchr(pattern, '/');
    gboolean is_place = slash == pattern || pattern[0] == '~' || strcmp(pattern, ".") == 0 ||
                        strcmp(pattern, "..") == 0 || g_str_has_prefix(pattern, "./") ||
                        g_str_has_prefix(pattern, "../");
    if (!is_place && (slash == NULL || slash[1] == '\0')) {
        *rest = g_strconcat("**/", pattern, NULL);
        return g_strdup(root);
    }

    g_autoptr(GString) literal = g_string_new(NULL);
    const char *at = pattern, *name = pattern;
    gsize whole = 0;
    for (; *at != '\0' && strchr("*?[", *at) == NULL; at++) {
        at += *at == '\\';
        g_string_append_c(literal, *at);
        if (*at == '/') {
            name = at + 1;
            whole = literal->len;
        }
    }
    if (*at != '\0')
        g_string_truncate(literal, whole);
    *rest = g_strdup(*at != '\0' ? name : "");
    g_autofree char *expanded =
        pattern[0] == '~' ? kerf_path_expand_for(home, literal->str) : g_strdup(literal->str);
    return g_canonicalize_filename(expanded + (g_str_has_prefix(expanded, "//") ? 1 : 0), root);
}

static GStrv
split_names(const char *path)
{
    GStrv names = g_strsplit(path, "/", -1);
    char **kept = names;
    for (char **name = names; *name != NULL; name++) {
        if (**name == '\0' || strcmp(*name, ".") == 0)
            g_free(*name);
        else
            *kept++ = *name;
    }
    *kept = NULL;
    return names;
}

GStrv
kerf_glob_compile(const char *folder, const char *rest)
{
    g_autofree char *escaped = kerf_glob_escape(folder);
    g_autofree char *whole = g_strconcat(escaped, "/", rest, NULL);
    return split_names(whole);
}

gboolean
kerf_glob_covers(char *const *glob, const char *path, gboolean any_case)
{
    g_auto(GStrv) names = split_names(path);
    char *const *name = names, *const *retry_glob = NULL, *const *retry_name = NULL;
    while (*glob != NULL) {
        if (strcmp(*glob, "**") == 0) {
            retry_glob = ++glob;
            retry_name = name;
        } else if (*name != NULL && fnmatch(*glob, *name, any_case ? FNM_CASEFOLD : 0) == 0) {
            glob++;
            name++;
        } else if (retry_glob != NULL && *retry_name != NULL) {
            glob = retry_glob;
            name = ++retry_name;
        } else {
            return FALSE;
        }
    }
    return TRUE;
}
