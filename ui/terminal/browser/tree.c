#include "terminal/browser/tree.h"

#include <string.h>

/* A folder's first rows come by themselves, since a huge one takes a while to sort and send. */
enum { FIRST_ROWS = 200 };

/* One question at a time. What changes meanwhile is covered by asking once more. */
typedef struct {
    gboolean waiting, outdated;
} Asking;

typedef struct {
    KerfTree *tree;
    char *path;
    gboolean open;
    Asking asking;
    GArray *entries; /* KerfTreeRow, owning their paths; NULL until it is listed */
} Folder;

struct KerfTree {
    KerfLink *link;
    void (*changed)(gpointer user_data);
    gpointer user_data;
    GHashTable *folders; /* by path */
    guint version;
    KerfMarks *marks;
    Asking git;
    gboolean git_answered;
    char *git_error, *list_error;
};

static void ask_git(KerfTree *tree);
static void ask_folder(Folder *folder);

static gboolean
begin_asking(Asking *asking)
{
    asking->outdated = asking->waiting;
    asking->waiting = TRUE;
    return !asking->outdated;
}

/* Whether to ask again. */
static gboolean
end_asking(Asking *asking)
{
    asking->waiting = FALSE;
    return asking->outdated;
}

static void
free_folder(gpointer data)
{
    Folder *folder = data;
    g_clear_pointer(&folder->entries, g_array_unref);
    g_free(folder->path);
    g_free(folder);
}

static Folder *
folder_at(KerfTree *tree, const char *path)
{
    Folder *folder = g_hash_table_lookup(tree->folders, path);
    if (folder == NULL) {
        folder = g_new(Folder, 1);
        *folder = (Folder){ tree, g_strdup(path), .open = *path == '\0' };
        g_hash_table_insert(tree->folders, folder->path, folder);
    }
    return folder;
}

KerfTree *
kerf_tree_new(void)
{
    KerfTree *tree = g_new0(KerfTree, 1);
    tree->folders = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_folder);
    tree->marks = kerf_marks_new(NULL);
    tree->version = 1;
    folder_at(tree, "");
    return tree;
}

void
kerf_tree_free(KerfTree *tree)
{
    kerf_tree_connect(tree, NULL, NULL, NULL);
    g_hash_table_unref(tree->folders);
    kerf_marks_free(tree->marks);
    g_free(tree->git_error);
    g_free(tree->list_error);
    g_free(tree);
}

void
kerf_tree_connect(KerfTree *tree, KerfLink *link, void (*changed)(gpointer), gpointer user_data)
{
    if (tree->link != NULL) {
        GHashTableIter folders;
        g_hash_table_iter_init(&folders, tree->folders);
        for (gpointer folder; g_hash_table_iter_next(&folders, NULL, &folder);) {
            kerf_link_forget(tree->link, folder);
            ((Folder *)folder)->asking = (Asking){ 0 };
        }
        kerf_link_forget(tree->link, tree);
        tree->git = (Asking){ 0 };
    }
    tree->link = link;
    tree->changed = changed;
    tree->user_data = user_data;
}

static void
announce(KerfTree *tree)
{
    tree->version++;
    tree->changed(tree->user_data);
}

static void
on_status(const cJSON *status, const char *error, gpointer user_data)
{
    KerfTree *tree = user_data;
    kerf_marks_free(tree->marks);
    tree->marks = kerf_marks_new(status);
    tree->git_answered = TRUE;
    g_free(tree->git_error);
    tree->git_error = g_strdup(error);
    if (end_asking(&tree->git))
        ask_git(tree);
    announce(tree);
}

static void
ask_git(KerfTree *tree)
{
    if (begin_asking(&tree->git))
        kerf_link_query(tree->link, kerf_json_typed("git_status", NULL), on_status, tree);
}

static void
clear_entry(gpointer entry)
{
    g_free((char *)((KerfTreeRow *)entry)->path);
}

static GArray *
read_entries(const char *folder, const cJSON *listing)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(KerfTreeRow));
    g_array_set_clear_func(entries, clear_entry);
    KERF_JSON_FOREACH(entry, kerf_json_get(listing, "entries")) {
        const char *kind = kerf_json_get_string(entry, "kind", "");
        KerfTreeRow row = { g_strconcat(folder, kerf_json_get_string(entry, "name", ""),
                                        g_str_equal(kind, "folder") ? "/" : "", NULL),
                            .link = g_str_equal(kind, "link") };
        g_array_append_val(entries, row);
    }
    return entries;
}

static void
on_listing(const cJSON *listing, const char *error, gpointer user_data)
{
    Folder *folder = user_data;
    KerfTree *tree = folder->tree;
    gboolean partial = folder->entries == NULL && kerf_json_get_int(listing, "more", 0) > 0;
    g_clear_pointer(&folder->entries, g_array_unref);
    folder->entries = read_entries(folder->path, listing);
    gboolean again = end_asking(&folder->asking);
    if (again || partial)
        ask_folder(folder);
    if (*folder->path == '\0') {
        g_free(tree->list_error);
        tree->list_error = g_strdup(error);
        /* Only now, so that git does not compete with the first rows. */
        if (!partial)
            ask_git(tree);
    }
    announce(tree);
}

static void
ask_folder(Folder *folder)
{
    if (!begin_asking(&folder->asking))
        return;
    kerf_link_query(folder->tree->link,
                    kerf_json_typed("list_folder", "path", kerf_json_string(folder->path), "limit",
                                    folder->entries == NULL ? kerf_json_int(FIRST_ROWS) : NULL,
                                    NULL),
                    on_listing, folder);
}

void
kerf_tree_refresh(KerfTree *tree)
{
    GHashTableIter folders;
    g_hash_table_iter_init(&folders, tree->folders);
    for (gpointer folder; g_hash_table_iter_next(&folders, NULL, &folder);) {
        if (((Folder *)folder)->open)
            ask_folder(folder);
    }
}

gboolean
kerf_tree_is_open(const KerfTree *tree, const char *folder)
{
    const Folder *found = g_hash_table_lookup(tree->folders, folder);
    return found != NULL && found->open;
}

void
kerf_tree_set_open(KerfTree *tree, const char *folder, gboolean open)
{
    Folder *found = folder_at(tree, folder);
    if (open && !found->open)
        ask_folder(found);
    found->open = open;
    tree->version++;
}

void
kerf_tree_reveal(KerfTree *tree, const char *path)
{
    g_autofree char *parent = kerf_browser_parent(path);
    /* The file may be newer than the listing. */
    Folder *folder = folder_at(tree, parent);
    folder->open = TRUE;
    ask_folder(folder);
    tree->version++;
    if (*parent != '\0')
        kerf_tree_reveal(tree, parent);
}

guint
kerf_tree_version(const KerfTree *tree)
{
    return tree->version;
}

/* The order of list_folder. */
static int
compare_rows(gconstpointer a, gconstpointer b)
{
    const char *one = ((const KerfTreeRow *)a)->path, *other = ((const KerfTreeRow *)b)->path;
    gboolean folder = kerf_browser_is_folder(one);
    if (folder != kerf_browser_is_folder(other))
        return folder ? -1 : 1;
    g_autofree char *first = g_strndup(one, strlen(one) - folder);
    g_autofree char *second = g_strndup(other, strlen(other) - folder);
    return strverscmp(first, second);
}

/* What git says was deleted from the folder, and is not on the disk. Sorted. */
static GArray *
missing_entries(const KerfTree *tree, const Folder *folder)
{
    GArray *missing = g_array_new(FALSE, FALSE, sizeof(KerfTreeRow));
    GHashTable *losses = kerf_marks_losses(tree->marks, folder->path);
    if (losses == NULL)
        return missing;
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < folder->entries->len; i++)
        g_hash_table_add(present, (char *)g_array_index(folder->entries, KerfTreeRow, i).path);
    GHashTableIter paths;
    g_hash_table_iter_init(&paths, losses);
    for (gpointer path; g_hash_table_iter_next(&paths, &path, NULL);) {
        if (!g_hash_table_contains(present, path))
            g_array_append_vals(missing, &(KerfTreeRow){ .path = path }, 1);
    }
    g_array_sort(missing, compare_rows);
    return missing;
}

static void
add_folder(const KerfTree *tree, const char *path, int depth, GArray *rows)
{
    const Folder *folder = g_hash_table_lookup(tree->folders, path);
    if (folder == NULL || !folder->open || folder->entries == NULL)
        return;
    g_autoptr(GArray) missing = missing_entries(tree, folder);
    const KerfTreeRow *listed = (KerfTreeRow *)folder->entries->data;
    const KerfTreeRow *lost = (KerfTreeRow *)missing->data;
    for (guint i = 0, j = 0; i < folder->entries->len || j < missing->len;) {
        gboolean take_lost = i == folder->entries->len ||
                             (j < missing->len && compare_rows(&lost[j], &listed[i]) < 0);
        KerfTreeRow row = take_lost ? lost[j++] : listed[i++];
        row.depth = depth;
        g_array_append_val(rows, row);
        if (kerf_browser_is_folder(row.path))
            add_folder(tree, row.path, depth + 1, rows);
    }
}

void
kerf_tree_add_rows(KerfTree *tree, GArray *rows)
{
    add_folder(tree, "", 0, rows);
}

const KerfMarks *
kerf_tree_marks(const KerfTree *tree)
{
    return tree->marks;
}

static gboolean
is_waiting(gpointer path G_GNUC_UNUSED, gpointer folder, gpointer unused G_GNUC_UNUSED)
{
    return ((Folder *)folder)->asking.waiting;
}

gboolean
kerf_tree_is_listing(const KerfTree *tree)
{
    return g_hash_table_find(tree->folders, is_waiting, NULL) != NULL;
}

gboolean
kerf_tree_awaits_git(const KerfTree *tree)
{
    return !tree->git_answered;
}

const char *
kerf_tree_trouble(const KerfTree *tree)
{
    return tree->list_error != NULL ? tree->list_error : tree->git_error;
}
