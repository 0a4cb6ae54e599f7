#include "walk.h"

#include <limits.h>
#include <string.h>

typedef struct {
    FilesScope *scope;
    GHashTable *folders; /* those visited */
    FilesVisitFunc visit;
    gpointer data;
} Walk;

guint
files_path_depth(const char *path)
{
    guint depth = 1;
    for (; *path != '\0'; path++)
        depth += *path == '/';
    return depth;
}

static int
rank(char byte)
{
    return byte == '\0' ? 0 : byte == '/' ? 1 : (guchar)byte + 2;
}

int
files_path_compare(const char *a, const char *b)
{
    for (; *a != '\0' && *a == *b; a++)
        b++;
    return rank(*a) - rank(*b);
}

static void
visit_with_parents(Walk *walk, const char *path, FilesKind kind)
{
    if (kind == FILES_FOLDER)
        g_hash_table_add(walk->folders, g_strdup(path));
    walk->visit(path, kind, walk->data);

    g_autofree char *parent = g_strdup(path);
    for (char *slash; (slash = strrchr(parent, '/')) != NULL;) {
        *slash = '\0';
        if (!g_hash_table_add(walk->folders, g_strdup(parent)))
            return;
        walk->visit(parent, FILES_FOLDER, walk->data);
    }
}

static gboolean
on_path(const char *bytes, gsize length, gsize full_length, gpointer data)
{
    Walk *walk = data;
    if (length == full_length && g_str_has_prefix(bytes, walk->scope->prefix))
        visit_with_parents(walk, bytes + strlen(walk->scope->prefix), FILES_FILE);
    return TRUE;
}

/* NULL where a listing would need a question. */
static cJSON *
list_quietly(const Walk *walk, const char *folder)
{
    g_autofree char *path = g_strconcat(walk->scope->folder, *folder != '\0' ? folder : ".", NULL);
    g_autoptr(FilesStat) stat = files_stat(walk->scope->call, path, TRUE, NULL);
    if (stat == NULL || !stat->inside || stat->secret || kerf_call_cancelled(walk->scope->call))
        return NULL;
    return files_list(walk->scope->call, path, NULL);
}

static gboolean
holds_only_folders(const cJSON *entries)
{
    KERF_JSON_FOREACH(entry, entries) {
        if (files_kind(entry) != FILES_FOLDER)
            return FALSE;
    }
    return TRUE;
}

/* ripgrep names only regular files. A folder with files that it did not name is an ignored one. */
static void
visit_unnamed(Walk *walk, const char *folder, guint depth_left)
{
    g_autoptr(cJSON) entries = list_quietly(walk, folder);
    gboolean known = *folder == '\0' || g_hash_table_contains(walk->folders, folder);
    if (entries == NULL || (!known && !holds_only_folders(entries)))
        return;
    if (!known && kerf_json_first(entries) == NULL)
        visit_with_parents(walk, folder, FILES_FOLDER);

    KERF_JSON_FOREACH(entry, entries) {
        const char *name = kerf_json_get_string(entry, "name", "");
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (files_scope_skips(name) || strcmp(name, ".agents") == 0)
            continue;
        if (files_kind(entry) == FILES_LINK && depth_left > 0)
            visit_with_parents(walk, path, FILES_LINK);
        else if (files_kind(entry) == FILES_FOLDER &&
                 (depth_left > 1 || !g_hash_table_contains(walk->folders, path)))
            visit_unnamed(walk, path, MAX(depth_left, 1) - 1);
    }
}

gboolean
files_walk(FilesScope *scope, guint listed_depth, FilesVisitFunc visit, gpointer data,
           GError **error)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = { scope, folders, visit, data };
    g_auto(FilesSplitter) splitter = { '\0', PATH_MAX, on_path, &walk, NULL, 0 };
    if (!files_scope_ripgrep(scope, (const char *[]){ "--files", NULL }, &splitter, error))
        return FALSE;
    if (listed_depth > 0 && !scope->timed_out)
        visit_unnamed(&walk, "", listed_depth);
    return TRUE;
}
