#include "workspace/finder.h"

#include "base/fuzzy.h"
#include "base/text.h"
#include "workspace/capture.h"

enum { MAX_LIST_BYTES = 32 << 20, KEPT_SECONDS = 3, RG_SKIPPED_SOME = 2 };

/* The latest list, so that each typed letter need not walk the tree again. */
static struct {
    GMutex lock;
    char *root;
    GPtrArray *paths;
    gint64 made_at;
} kept;

typedef struct {
    const char *path;
    int score;
} Match;

static gboolean
is_in_repository(KerfWorkspace *workspace, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, ".git", NULL);
    g_autoptr(KerfFileInfo) info = workspace->ops->stat(workspace, path, FALSE, NULL);
    g_autofree char *parent = g_path_get_dirname(folder);
    return (info != NULL && info->kind != KERF_KIND_NONE) ||
           (strcmp(parent, folder) != 0 && is_in_repository(workspace, parent));
}

static void
add_folders_of(const char *path, GPtrArray *paths, GHashTable *seen)
{
    for (gsize length = strlen(path); length > 0; length--) {
        if (path[length - 1] != '/')
            continue;
        g_autofree char *folder = g_strndup(path, length);
        if (g_hash_table_contains(seen, folder))
            return;
        g_hash_table_add(seen, folder);
        g_ptr_array_add(paths, g_steal_pointer(&folder));
    }
}

static GPtrArray *
list_paths(KerfWorkspace *workspace, GCancellable *cancellable, GError **error)
{
    /* In a repository, the last option would obey a .gitignore above it, which git does not. */
    const char *argv[] = { "rg",
                           "--files",
                           "--no-config",
                           "--no-messages",
                           "--hidden",
                           "--null",
                           "--glob=!.git",
                           "--glob=!**/.agents/{sessions,cache}/",
                           is_in_repository(workspace, workspace->root) ? NULL : "--no-require-git",
                           NULL };
    KerfHelper helper = { argv, .limit = MAX_LIST_BYTES, .worst_code = RG_SKIPPED_SOME };
    g_autoptr(GString) output = kerf_capture_helper(workspace, &helper, cancellable, error);
    if (output == NULL)
        return NULL;

    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) records = kerf_capture_records(output);
    for (guint i = 0; i < records->len; i++) {
        char *path = kerf_text_visible(records->pdata[i], "");
        g_ptr_array_add(paths, path);
        add_folders_of(path, paths, folders);
    }
    return paths;
}

static GPtrArray *
recent_paths(KerfWorkspace *workspace, gboolean afresh, GCancellable *cancellable, GError **error)
{
    gint64 asked_at = g_get_monotonic_time();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&kept.lock);
    if (g_strcmp0(kept.root, workspace->root) != 0 ||
        kept.made_at < asked_at - (afresh ? 0 : KEPT_SECONDS * G_TIME_SPAN_SECOND)) {
        GPtrArray *paths = list_paths(workspace, cancellable, error);
        if (paths == NULL)
            return NULL;
        g_clear_pointer(&kept.paths, g_ptr_array_unref);
        g_free(kept.root);
        kept.root = g_strdup(workspace->root);
        kept.paths = paths;
        kept.made_at = g_get_monotonic_time();
    }
    return g_ptr_array_ref(kept.paths);
}

/* Shallow before deep, and at one depth, plain before hidden. */
static int
prominence(const char *path)
{
    int score = G_MAXINT - (*path == '.');
    for (; path[0] != '\0' && path[1] != '\0'; path++)
        score -= *path == '/' ? 2 : 0;
    return score;
}

static int
compare_matches(gconstpointer a, gconstpointer b)
{
    const Match *one = a, *other = b;
    return one->score != other->score ? other->score - one->score : strcmp(one->path, other->path);
}

cJSON *
kerf_finder_find(KerfWorkspace *workspace, const char *pattern, guint limit,
                 GCancellable *cancellable, GError **error)
{
    /* A search starts empty, and should then see the newest files. */
    gboolean empty = *pattern == '\0';
    g_autoptr(GPtrArray) paths = recent_paths(workspace, empty, cancellable, error);
    if (paths == NULL)
        return NULL;

    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(Match));
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        Match match = { path, empty ? prominence(path) : kerf_fuzzy_score(pattern, path) };
        if (match.score > 0)
            g_array_append_val(matches, match);
    }
    g_array_sort(matches, compare_matches);

    cJSON *found = cJSON_CreateArray();
    for (guint i = 0; i < MIN(matches->len, limit); i++) {
        const char *path = g_array_index(matches, Match, i).path;
        cJSON_AddItemToArray(found, kerf_json_object("path", kerf_json_string(path), NULL));
    }
    return found;
}
