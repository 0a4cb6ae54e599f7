#include "pattern.h"

#include "base/error.h"

#include <fnmatch.h>
#include <string.h>

enum { MAX_LENGTH = 1024, MAX_ALTERNATIVES = 256 };

struct FilesPattern {
    GPtrArray *alternatives; /* of GStrv: the parts between slashes, with braces expanded */
};

FilesPattern *
files_pattern_new(void)
{
    FilesPattern *pattern = g_new(FilesPattern, 1);
    pattern->alternatives = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return pattern;
}

void
files_pattern_free(FilesPattern *pattern)
{
    g_ptr_array_unref(pattern->alternatives);
    g_free(pattern);
}

static void
add_alternative(FilesPattern *pattern, const char *glob)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    const char *slash = strchr(glob, '/');
    if (slash == NULL || (slash > glob && slash[1] == '\0'))
        g_strv_builder_add(parts, "**");
    g_auto(GStrv) written = g_strsplit(glob, "/", -1);
    for (char **part = written; *part != NULL; part++) {
        if (**part != '\0' && strcmp(*part, ".") != 0)
            g_strv_builder_add(parts, *part);
    }
    g_ptr_array_add(pattern->alternatives, g_strv_builder_end(parts));
}

/* The next of `stops` that is neither escaped nor inside further braces, or the end. */
static const char *
scan_to(const char *at, const char *stops)
{
    for (int depth = 0; *at != '\0' && (depth > 0 || strchr(stops, *at) == NULL); at++) {
        depth += (*at == '{') - (*at == '}' && depth > 0);
        at += at[0] == '\\' && at[1] != '\0';
    }
    return at;
}

static gboolean
expand(FilesPattern *pattern, const char *glob, GError **error)
{
    const char *open = scan_to(glob, "{");
    if (*open == '\0') {
        add_alternative(pattern, glob);
        return pattern->alternatives->len <= MAX_ALTERNATIVES ||
               kerf_fail(error, KERF_ERROR_TOO_LARGE,
                         "The glob has over %d alternatives. Use * in place of some braces.",
                         MAX_ALTERNATIVES);
    }
    const char *close = scan_to(open + 1, "}");
    if (*close == '\0')
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "The glob has a { without a }. Write \\{ for a plain brace.");
    for (const char *start = open + 1, *stop; start <= close; start = stop + 1) {
        stop = scan_to(start, ",}");
        g_autofree char *choice = g_strdup_printf("%.*s%.*s%s", (int)(open - glob), glob,
                                                  (int)(stop - start), start, close + 1);
        if (!expand(pattern, choice, error))
            return FALSE;
    }
    return TRUE;
}

gboolean
files_pattern_add(FilesPattern *pattern, const char *glob, GError **error)
{
    if (glob == NULL || *glob == '\0')
        return TRUE;
    if (strlen(glob) > MAX_LENGTH)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The glob is over %d bytes. Shorten it.",
                         MAX_LENGTH);
    if (glob[0] == '/' || g_str_has_prefix(glob, "../"))
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "A glob is relative to path. Put the folder of %s in path, and the rest "
                         "in the glob.",
                         glob);
    return expand(pattern, glob, error);
}

gboolean
files_pattern_is_empty(const FilesPattern *pattern)
{
    return pattern->alternatives->len == 0;
}

/* Only the latest ** is ever retried, so no pattern takes exponential time. With `or_above`, names
 * may be left over. */
static gboolean
match_parts(char **parts, char **names, gboolean or_above)
{
    char **retry_parts = NULL, **retry_names = NULL;
    while (*names != NULL) {
        if (*parts == NULL && or_above)
            return TRUE;
        if (*parts != NULL && strcmp(*parts, "**") == 0) {
            retry_parts = ++parts;
            retry_names = names;
        } else if (*parts != NULL &&
                   (strcmp(*parts, *names) == 0 || fnmatch(*parts, *names, 0) == 0)) {
            /* Equal text counts, since folders such as [id] are common. */
            parts++;
            names++;
        } else if (retry_parts != NULL) {
            parts = retry_parts;
            names = ++retry_names;
        } else {
            return FALSE;
        }
    }
    return *parts == NULL;
}

static gboolean
match_any(const FilesPattern *pattern, const char *path, gboolean or_above)
{
    if (files_pattern_is_empty(pattern))
        return FALSE;
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    for (guint i = 0; i < pattern->alternatives->len; i++) {
        if (match_parts(pattern->alternatives->pdata[i], names, or_above))
            return TRUE;
    }
    return FALSE;
}

gboolean
files_pattern_matches(const FilesPattern *pattern, const char *path)
{
    return match_any(pattern, path, FALSE);
}

gboolean
files_pattern_covers(const FilesPattern *pattern, const char *path)
{
    return match_any(pattern, path, TRUE);
}

GStrv
files_pattern_names(const FilesPattern *pattern)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint i = 0; i < pattern->alternatives->len; i++) {
        char **parts = pattern->alternatives->pdata[i];
        if (*parts != NULL)
            g_strv_builder_add(names, parts[g_strv_length(parts) - 1]);
    }
    return g_strv_builder_end(names);
}
