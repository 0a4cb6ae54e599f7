#include "workspace/reversal.h"

#include "workspace/content.h"
#include "workspace/disk.h"
#include "workspace/git.h"

#include <git2.h>

enum { LARGEST_READ = 8 << 20 };

void
kerf_reversal_free(KerfReversal *reversal)
{
    kerf_changeset_free(reversal->changeset);
    g_ptr_array_unref(reversal->disturbed);
    g_ptr_array_unref(reversal->lost);
    g_free(reversal);
}

/* Later commits may rest on any of it, unless the repository itself came or went. */
static gboolean
is_living_git_data(const KerfChangeset *sum, const KerfChange *change)
{
    const char *inside = strstr(change->path, "/.git/");
    if (!change->bulk || inside == NULL)
        return FALSE;
    g_autofree char *path = g_strndup(change->path, inside - change->path + strlen("/.git"));
    const KerfChange *folder = kerf_changeset_find(sum, path);
    return folder == NULL || folder->before.kind == folder->after.kind;
}

static gboolean
can_restore(const KerfImage *image)
{
    return image->kind != KERF_KIND_OTHER &&
           (image->kind != KERF_KIND_FILE || image->bytes != NULL || image->file != NULL);
}

static git_merge_file_input
merge_input(const KerfImage *image)
{
    gsize size;
    const char *bytes = g_bytes_get_data(image->bytes, &size);
    return (git_merge_file_input){ .version = GIT_MERGE_FILE_INPUT_VERSION,
                                   .ptr = size > 0 ? bytes : "",
                                   .size = size };
}

/* Takes only the recorded change out of the file, if what was done to it since lies elsewhere. */
static void
merge(const KerfChange *recorded, KerfChange *change)
{
    const KerfImage *const images[] = { &recorded->after, &change->before, &recorded->before };
    git_merge_file_input inputs[G_N_ELEMENTS(images)];
    for (gsize i = 0; i < G_N_ELEMENTS(images); i++) {
        if (images[i]->kind != KERF_KIND_FILE || images[i]->bytes == NULL)
            return;
        inputs[i] = merge_input(images[i]);
    }
    kerf_git_init();
    git_merge_file_result result = { 0 };
    if (git_merge_file(&result, &inputs[0], &inputs[1], &inputs[2], NULL) == 0 &&
        result.automergeable) {
        kerf_image_clear(&change->after);
        guint mode = recorded->before.mode == recorded->after.mode ? change->before.mode
                                                                   : recorded->before.mode;
        change->after =
            (KerfImage){ KERF_KIND_FILE, mode, .bytes = g_bytes_new(result.ptr, result.len) };
    }
    git_merge_file_result_free(&result);
}

static gboolean
reverse(KerfReversal *reversal, const KerfChange *recorded, gboolean bold, GError **error)
{
    g_auto(KerfImage) now = { 0 };
    if (!kerf_disk_glance(recorded->path, &now, error))
        return FALSE;
    if (kerf_content_holds(recorded->path, &now, &recorded->before))
        return TRUE;
    if (!can_restore(&recorded->before)) {
        g_ptr_array_add(reversal->lost, g_strdup(recorded->path));
        return TRUE;
    }
    gboolean disturbed =
        recorded->disturbed || !kerf_content_holds(recorded->path, &now, &recorded->after);
    if (disturbed)
        g_ptr_array_add(reversal->disturbed, g_strdup(recorded->path));
    if (disturbed && !bold)
        return TRUE;

    gboolean bulk = recorded->bulk && !disturbed;
    if (!recorded->bulk && now.size <= LARGEST_READ &&
        !kerf_disk_snapshot(recorded->path, &now, error))
        return FALSE;
    KerfChange *change = kerf_changeset_add(reversal->changeset, recorded->path, &now);
    change->bulk = bulk;
    kerf_image_copy(&change->after, &recorded->before);
    if (disturbed)
        merge(recorded, change);
    return TRUE;
}

static void
leave(KerfReversal *reversal, KerfChange *change)
{
    if (change->after.kind != KERF_KIND_NONE)
        g_ptr_array_add(reversal->lost, g_strdup(change->path));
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

/* With some paths left out, what remains must still be a tree. */
static void
mend_folders(KerfReversal *reversal)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(reversal->changeset);
    for (guint i = changes->len; i-- > 0;) {
        KerfChange *change = changes->pdata[i];
        if (change->before.kind == KERF_KIND_FOLDER && change->after.kind != KERF_KIND_FOLDER &&
            !ends_up_empty(reversal->changeset, change->path))
            leave(reversal, change);
    }
    for (guint i = 0; i < changes->len; i++) {
        KerfChange *change = changes->pdata[i];
        if (change->after.kind != KERF_KIND_NONE && !ensure_parent(reversal->changeset, change))
            leave(reversal, change);
    }
}

KerfReversal *
kerf_reversal_new(const KerfChangeset *sum, gboolean bold, GError **error)
{
    g_autoptr(KerfReversal) reversal = g_new(KerfReversal, 1);
    *reversal = (KerfReversal){ kerf_changeset_new(), g_ptr_array_new_with_free_func(g_free),
                                g_ptr_array_new_with_free_func(g_free), FALSE };
    g_autoptr(GPtrArray) changes = kerf_changeset_list(sum);
    for (guint i = 0; i < changes->len; i++) {
        if (is_living_git_data(sum, changes->pdata[i]))
            reversal->spares_git = TRUE;
        else if (!reverse(reversal, changes->pdata[i], bold, error))
            return NULL;
    }
    mend_folders(reversal);
    return g_steal_pointer(&reversal);
}
