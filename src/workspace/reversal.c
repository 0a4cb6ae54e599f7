#include "workspace/reversal.h"

#include "workspace/blend.h"
#include "workspace/content.h"
#include "workspace/disk.h"
#include "workspace/folders.h"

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

/* Takes only the recorded change out of the file, if what was done to it since lies elsewhere. */
static void
merge(const KerfChange *recorded, KerfChange *change)
{
    gboolean clean;
    g_autoptr(GBytes) bytes =
        kerf_blend(&recorded->after, &change->before, &recorded->before, &clean);
    if (bytes == NULL || !clean)
        return;
    guint mode =
        recorded->before.mode == recorded->after.mode ? change->before.mode : recorded->before.mode;
    kerf_image_copy(&change->after, &(KerfImage){ KERF_KIND_FILE, mode, .bytes = bytes });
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
    kerf_folders_mend(reversal->changeset, reversal->lost);
    return g_steal_pointer(&reversal);
}
