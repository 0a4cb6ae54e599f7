#include "workspace/folders.h"

#include "workspace/disk.h"

static void
leave(GPtrArray *lost, KerfChange *change)
{
    if (change->after.kind != KERF_KIND_NONE)
        g_ptr_array_add(lost, g_strdup(change->path));
    kerf_image_copy(&change->after, &change->before);
}

static gboolean
ends_up_empty(const KerfChangeset *changeset, const char *folder)
{
    g_autoptr(GPtrArray) entries = kerf_disk_list(folder, NULL);
    for (guint i = 0; entries != NULL && i < entries->len; i++) {
        g_autofree char *path =
            g_build_filename(folder, ((KerfFileInfo *)entries->pdata[i])->path, NULL);
        const KerfChange *child = kerf_changeset_find(changeset, path);
        if (child == NULL || child->after.kind != KERF_KIND_NONE)
            return FALSE;
    }
    return TRUE;
}

/* Makes it again if it has gone. FALSE if something else is in its place. */
static gboolean
ensure_parent(KerfChangeset *changeset, const KerfChange *child)
{
    g_autofree char *path = g_path_get_dirname(child->path);
    KerfChange *parent = kerf_changeset_find(changeset, path);
    if (parent == NULL) {
        g_auto(KerfImage) now = { 0 };
        if (!kerf_disk_glance(path, &now, NULL))
            return FALSE;
        parent = kerf_changeset_add(changeset, path, &now);
        parent->bulk = child->bulk;
    }
    if (parent->before.kind == KERF_KIND_NONE && parent->after.kind == KERF_KIND_NONE &&
        ensure_parent(changeset, parent))
        parent->after = (KerfImage){ .kind = KERF_KIND_FOLDER, .mode = 0755 };
    return parent->after.kind == KERF_KIND_FOLDER;
}

void
kerf_folders_mend(KerfChangeset *changeset, GPtrArray *lost)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = changes->len; i-- > 0;) {
        KerfChange *change = changes->pdata[i];
        if (change->before.kind == KERF_KIND_FOLDER && change->after.kind != KERF_KIND_FOLDER &&
            !ends_up_empty(changeset, change->path))
            leave(lost, change);
    }
    for (guint i = 0; i < changes->len; i++) {
        KerfChange *change = changes->pdata[i];
        if (change->after.kind != KERF_KIND_NONE && !ensure_parent(changeset, change))
            leave(lost, change);
    }
}
