#include "workspace/changeset.h"

#include <string.h>

struct KerfChangeset {
    GTree *changes; /* by path */
};

static const char *const kind_names[] = {
    [KERF_KIND_NONE] = "none", [KERF_KIND_FILE] = "file",   [KERF_KIND_FOLDER] = "folder",
    [KERF_KIND_LINK] = "link", [KERF_KIND_OTHER] = "other",
};

const char *
kerf_kind_name(KerfKind kind)
{
    return kind_names[kind];
}

KerfKind
kerf_kind_from_name(const char *name)
{
    for (guint kind = 0; kind < G_N_ELEMENTS(kind_names); kind++) {
        if (g_strcmp0(name, kind_names[kind]) == 0)
            return kind;
    }
    return KERF_KIND_OTHER;
}

void
kerf_image_clear(KerfImage *image)
{
    g_bytes_unref(image->bytes);
    g_free(image->file);
    *image = (KerfImage){ 0 };
}

void
kerf_image_copy(KerfImage *to, const KerfImage *from)
{
    KerfImage copy = *from;
    copy.bytes = from->bytes != NULL ? g_bytes_ref(from->bytes) : NULL;
    copy.file = g_strdup(from->file);
    kerf_image_clear(to);
    *to = copy;
}

void
kerf_image_set_bytes(KerfImage *image, GBytes *bytes)
{
    if (image->bytes != NULL && g_bytes_equal(image->bytes, bytes)) {
        g_bytes_unref(bytes);
        return;
    }
    KerfImage changed = { image->kind, image->mode, .bytes = bytes };
    kerf_image_clear(image);
    *image = changed;
}

gboolean
kerf_image_equal(const KerfImage *a, const KerfImage *b)
{
    if (a->kind != b->kind || a->mode != b->mode)
        return FALSE;
    if (a->bytes != NULL && b->bytes != NULL)
        return a->bytes == b->bytes || g_bytes_equal(a->bytes, b->bytes);
    return a->kind != KERF_KIND_FILE ||
           (a->size == b->size && a->modified == b->modified && g_strcmp0(a->file, b->file) == 0);
}

gint64
kerf_image_size(const KerfImage *image)
{
    return image->bytes != NULL ? (gint64)g_bytes_get_size(image->bytes) : image->size;
}

char *
kerf_image_hash(const KerfImage *image)
{
    if (image->bytes == NULL)
        return g_strdup("");
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, image->bytes);
}

static void
free_change(gpointer data)
{
    KerfChange *change = data;
    g_free(change->path);
    kerf_image_clear(&change->before);
    kerf_image_clear(&change->after);
    g_free(change->moved_from);
    g_free(change);
}

static int
compare_paths(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

KerfChangeset *
kerf_changeset_new(void)
{
    KerfChangeset *changeset = g_new(KerfChangeset, 1);
    changeset->changes = g_tree_new_full(compare_paths, NULL, NULL, free_change);
    return changeset;
}

void
kerf_changeset_free(KerfChangeset *changeset)
{
    g_tree_unref(changeset->changes);
    g_free(changeset);
}

KerfChangeset *
kerf_changeset_copy(const KerfChangeset *changeset)
{
    KerfChangeset *copy = kerf_changeset_new();
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        KerfChange *twin = kerf_changeset_add(copy, change->path, &change->before);
        kerf_image_copy(&twin->after, &change->after);
        twin->moved_from = g_strdup(change->moved_from);
        twin->bulk = change->bulk;
    }
    return copy;
}

KerfChange *
kerf_changeset_add(KerfChangeset *changeset, const char *path, const KerfImage *before)
{
    KerfChange *change = g_new0(KerfChange, 1);
    change->path = g_strdup(path);
    kerf_image_copy(&change->before, before);
    kerf_image_copy(&change->after, before);
    g_tree_replace(changeset->changes, change->path, change);
    return change;
}

KerfChange *
kerf_changeset_find(const KerfChangeset *changeset, const char *path)
{
    return g_tree_lookup(changeset->changes, path);
}

guint
kerf_changeset_size(const KerfChangeset *changeset)
{
    return g_tree_nnodes(changeset->changes);
}

GPtrArray *
kerf_changeset_list(const KerfChangeset *changeset)
{
    GPtrArray *list = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(changeset->changes); node != NULL;
         node = g_tree_node_next(node)) {
        KerfChange *change = g_tree_node_value(node);
        if (!kerf_image_equal(&change->before, &change->after))
            g_ptr_array_add(list, change);
    }
    return list;
}

GPtrArray *
kerf_changeset_list_below(const KerfChangeset *changeset, const char *folder)
{
    g_autofree char *prefix = g_strconcat(folder, g_str_has_suffix(folder, "/") ? "" : "/", NULL);
    GPtrArray *list = g_ptr_array_new();
    for (GTreeNode *node = g_tree_upper_bound(changeset->changes, prefix);
         node != NULL && g_str_has_prefix(g_tree_node_key(node), prefix);
         node = g_tree_node_next(node))
        g_ptr_array_add(list, g_tree_node_value(node));
    return list;
}
