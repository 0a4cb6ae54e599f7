/* glob.c: the tool that finds paths by name. */
#include "base/text.h"
#include "pattern.h"
#include "tools.h"
#include "walk.h"

enum { MAX_PATHS = 500 };

static const KerfParam params[] = {
    { "pattern", KERF_PARAM_STRING, KERF_REQUIRED, NULL, FILES_NOT_EMPTY },
    { "path", KERF_PARAM_STRING, KERF_OPTIONAL, NULL, NULL },
    { "type", KERF_PARAM_STRING, KERF_OPTIONAL, NULL,
      "{\"enum\":[\"file\",\"directory\",\"all\"]}" },
    { "exclude", KERF_PARAM_STRING, KERF_OPTIONAL, NULL, NULL },
    { "offset", KERF_PARAM_INT, KERF_OPTIONAL, NULL, FILES_AT_LEAST(0) },
    { "limit", KERF_PARAM_INT, KERF_OPTIONAL, NULL, FILES_RANGE(1, 500) },
};

typedef struct {
    const FilesScope *scope;
    const FilesPattern *wanted, *excluded;
    gboolean files, folders;
    GPtrArray *paths;
} Glob;

static void
consider(const char *path, FilesKind kind, gpointer data)
{
    Glob *glob = data;
    if (!(kind == FILES_FOLDER ? glob->folders : glob->files) ||
        !files_pattern_matches(glob->wanted, path) || files_pattern_covers(glob->excluded, path))
        return;
    g_autofree char *marked = g_strconcat(path, kind == FILES_FOLDER ? "/" : "", NULL);
    g_ptr_array_add(glob->paths, files_scope_show(glob->scope, marked));
}

static int
compare_paths(gconstpointer a, gconstpointer b)
{
    return files_path_compare(*(char *const *)a, *(char *const *)b);
}

static char *
report(KerfCall *call, const Glob *glob)
{
    gint64 total = glob->paths->len, offset = kerf_call_get_int(call, "offset", 0);
    gint64 end = MIN(total, offset + kerf_call_get_int(call, "limit", MAX_PATHS));
    g_autoptr(GString) body = g_string_new(NULL);
    cJSON *shown = cJSON_CreateArray();
    for (gint64 i = offset; i < end; i++) {
        const char *path = glob->paths->pdata[i];
        g_string_append_printf(body, "%s%s", i > offset ? "\n" : "", path);
        cJSON_AddItemToArray(shown, kerf_json_string(path));
    }

    g_autofree char *count = kerf_text_count(total, "path", "paths");
    kerf_call_set_summary(call, "%s", count);
    kerf_call_set_data(
        call, kerf_json_object("paths", shown, "total", kerf_json_int(total), "truncated",
                               kerf_json_bool(end < total || glob->scope->timed_out), NULL));
    g_autofree char *note =
        end < total ? g_strdup_printf("%s in all. Continue with offset=%d.", count, (int)end)
                    : NULL;
    return files_scope_report(
        glob->scope, body,
        total > 0
            ? "There are not that many paths. Use a smaller offset."
            : "No paths match. The pattern is relative to path, and ignored files are skipped.",
        note);
}

/* The system prompt gives the workspace's full path, and models start their globs with it. */
static char *
relative_pattern(KerfCall *call)
{
    const char *pattern = kerf_call_get_string(call, "pattern", "");
    if (*pattern != '/' || kerf_call_get(call, "path") != NULL)
        return g_strdup(pattern);
    g_autoptr(cJSON) session = kerf_call_request(call, "session.info", NULL, NULL);
    g_autofree char *root = g_strconcat(kerf_json_get_string(session, "cwd", "?"), "/", NULL);
    return g_str_has_prefix(pattern, root) ? g_strconcat("./", pattern + strlen(root), NULL)
                                           : g_strdup(pattern);
}

static char *
glob_run(KerfCall *call, GError **error)
{
    g_autoptr(FilesPattern) wanted = files_pattern_new();
    g_autoptr(FilesPattern) excluded = files_pattern_new();
    g_autofree char *pattern = relative_pattern(call);
    if (!files_pattern_add(wanted, pattern, error) ||
        !files_pattern_add(excluded, kerf_call_get_string(call, "exclude", NULL), error))
        return NULL;
    g_autoptr(FilesScope) scope = files_scope_new(call, FALSE, error);
    if (scope == NULL)
        return NULL;

    const char *type = kerf_call_get_string(call, "type", "file");
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    Glob glob = {
        scope, wanted, excluded, !g_str_equal(type, "directory"), !g_str_equal(type, "file"), paths,
    };
    if (!files_walk(scope, glob.folders ? G_MAXUINT : 0, consider, &glob, error))
        return NULL;
    g_ptr_array_sort(paths, compare_paths);
    return report(call, &glob);
}

const KerfTool files_tool_glob = {
    .name = "glob",
    .summary = "Find paths by a glob such as src/**/*.{c,h}. One without a slash matches names at "
               "any depth. Skips ignored files.",
    .effect = KERF_EFFECT_READ,
    .subject = "pattern",
    FILES_PARAMS(params),
    .run = glob_run,
};
