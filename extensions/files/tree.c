/* tree.c: the tool that outlines a folder. */
#include "base/text.h"
#include "pattern.h"
#include "tools.h"
#include "walk.h"

#include <string.h>

enum { MAX_ENTRIES = 500, DEFAULT_DEPTH = 3 };

static const KerfParam params[] = {
    { "path", KERF_PARAM_STRING, KERF_OPTIONAL, NULL, NULL },
    { "maxDepth", KERF_PARAM_INT, KERF_OPTIONAL, "Default 3", FILES_RANGE(1, 10) },
    { "showHidden", KERF_PARAM_BOOL, KERF_OPTIONAL, NULL, NULL },
    { "dirsOnly", KERF_PARAM_BOOL, KERF_OPTIONAL, NULL, NULL },
    { "pattern", KERF_PARAM_STRING, KERF_OPTIONAL, "Glob of files to show", NULL },
    { "ignore", KERF_PARAM_ARRAY, KERF_OPTIONAL, NULL, "{\"items\":{\"type\":\"string\"}}" },
};

typedef struct {
    const FilesPattern *wanted, *ignored;
    guint max_depth;
    gboolean hidden, only_folders;
    GHashTable *kinds; /* by path */
} Tree;

/* Adds an entry and the folders above it, as far as they are shallow enough. */
static void
consider(const char *path, FilesKind kind, gpointer data)
{
    Tree *tree = data;
    if ((!tree->hidden && (path[0] == '.' || strstr(path, "/.") != NULL)) ||
        files_pattern_covers(tree->ignored, path) ||
        !(files_pattern_is_empty(tree->wanted) || files_pattern_matches(tree->wanted, path)))
        return;
    const char *at = path;
    for (guint depth = 1; depth <= tree->max_depth; depth++) {
        const char *slash = strchrnul(at, '/');
        FilesKind shown = *slash == '/' ? FILES_FOLDER : kind;
        if (shown == FILES_FOLDER || !tree->only_folders)
            g_hash_table_insert(tree->kinds, g_strndup(path, slash - path), GINT_TO_POINTER(shown));
        if (*slash == '\0')
            return;
        at = slash + 1;
    }
}

static int
compare_paths(const void *a, const void *b)
{
    return files_path_compare(*(char *const *)a, *(char *const *)b);
}

static int
compare_depths(const void *a, const void *b)
{
    int order = (int)files_path_depth(*(char *const *)a) - (int)files_path_depth(*(char *const *)b);
    return order != 0 ? order : compare_paths(a, b);
}

static char *
report(const FilesScope *scope, GHashTable *kinds)
{
    /* What does not fit is the deepest, so that one large folder cannot hide the others. */
    guint total = 0;
    g_autofree gpointer *paths = g_hash_table_get_keys_as_array(kinds, &total);
    guint shown = MIN(total, MAX_ENTRIES);
    qsort(paths, total, sizeof *paths, compare_depths);
    qsort(paths, shown, sizeof *paths, compare_paths);

    g_autoptr(GString) body = g_string_new(NULL);
    for (guint i = 0; i < shown; i++) {
        FilesKind kind = GPOINTER_TO_INT(g_hash_table_lookup(kinds, paths[i]));
        const char *slash = strrchr(paths[i], '/');
        g_autofree char *name = kerf_text_visible(slash != NULL ? slash + 1 : paths[i], "");
        g_string_append_printf(body, "%s%*s%s%s", i > 0 ? "\n" : "",
                               2 * ((int)files_path_depth(paths[i]) - 1), "", name,
                               kind == FILES_FOLDER ? "/" : "");
        if (kind == FILES_LINK)
            g_string_append(body, " (symlink)");
    }

    g_autofree char *count = kerf_text_count(total, "entry", "entries");
    kerf_call_set_summary(scope->call, "%s", count);
    kerf_call_set_data(scope->call,
                       kerf_json_object("totalEntries", kerf_json_int(total), "truncated",
                                        kerf_json_bool(shown < total || scope->timed_out), NULL));
    g_autofree char *note = g_strdup_printf(
        "Only the %u shallowest of %s are shown. Give a subfolder as path.", shown, count);
    return files_scope_report(scope, body,
                              "Nothing to show. list_file also lists ignored and hidden entries.",
                              shown < total ? note : NULL);
}

static char *
tree_run(KerfCall *call, GError **error)
{
    g_autoptr(FilesPattern) wanted = files_pattern_new();
    g_autoptr(FilesPattern) ignored = files_pattern_new();
    if (!files_pattern_add(wanted, kerf_call_get_string(call, "pattern", NULL), error))
        return NULL;
    KERF_JSON_FOREACH(glob, kerf_call_get(call, "ignore")) {
        if (!files_pattern_add(ignored, glob->valuestring, error))
            return NULL;
    }
    g_autoptr(FilesScope) scope = files_scope_new(call, FALSE, error);
    if (scope == NULL)
        return NULL;

    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Tree tree = {
        .wanted = wanted,
        .ignored = ignored,
        .max_depth = kerf_call_get_int(call, "maxDepth", DEFAULT_DEPTH),
        .hidden = kerf_call_get_bool(call, "showHidden", FALSE),
        .only_folders = kerf_call_get_bool(call, "dirsOnly", FALSE),
        .kinds = kinds,
    };
    return files_walk(scope, tree.max_depth, consider, &tree, error) ? report(scope, kinds) : NULL;
}

const KerfTool files_tool_tree = {
    .name = "tree",
    .summary = "Outline a folder and its subfolders. Skips ignored files.",
    .effect = KERF_EFFECT_READ,
    .subject = "path",
    FILES_PARAMS(params),
    .run = tree_run,
};
