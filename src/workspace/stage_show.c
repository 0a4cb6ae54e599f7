/* stage_show.c: gives the changes that will be shown what a diff needs. */
#include "workspace/disk.h"
#include "workspace/stage_parts.h"

#include <sys/stat.h>

/* A file that is too large or cannot be read keeps only its stamp, and is shown by its size. */
static void
read_bytes(KerfImage *image, const char *file, gint64 *budget)
{
    if (image->kind != KERF_KIND_FILE || image->size > MIN(*budget, KERF_CHANGE_MAX_FILE))
        return;
    gboolean closed = image->spare && (image->mode & S_IRUSR) == 0;
    if (closed)
        chmod(file, image->mode | S_IRUSR);
    g_auto(KerfImage) whole = { 0 };
    if (kerf_disk_snapshot(file, &whole, NULL) && whole.kind == KERF_KIND_FILE)
        image->bytes = g_steal_pointer(&whole.bytes);
    if (closed)
        chmod(file, image->mode);
    *budget -= image->size;
}

/* A file that is new and has just the content of one that is gone was renamed. Among equals they
 * pair up in order, as the files of a renamed folder do. */
static void
pair_renames(const GPtrArray *shown)
{
    g_autoptr(GHashTable) gone =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < shown->len; i++) {
        KerfChange *change = shown->pdata[i];
        if (change->after.kind != KERF_KIND_NONE || change->before.bytes == NULL)
            continue;
        if (!g_hash_table_contains(gone, change->before.bytes))
            g_hash_table_insert(gone, change->before.bytes, g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(gone, change->before.bytes), change);
    }
    for (guint i = 0; g_hash_table_size(gone) > 0 && i < shown->len; i++) {
        KerfChange *change = shown->pdata[i];
        if (change->before.kind != KERF_KIND_NONE || change->after.bytes == NULL)
            continue;
        GQueue *equals = g_hash_table_lookup(gone, change->after.bytes);
        const KerfChange *source = equals != NULL ? g_queue_pop_head(equals) : NULL;
        if (source != NULL && source->before.kind == change->after.kind)
            change->moved_from = g_strdup(source->path);
    }
}

void
kerf_stage_show(KerfChangeset *changeset)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset), shown = g_ptr_array_new();
    gint64 budget = KERF_CHANGE_MAX_BYTES;
    for (guint i = 0; i < changes->len; i++) {
        KerfChange *change = changes->pdata[i];
        if (change->bulk)
            continue;
        read_bytes(&change->before, change->path, &budget);
        read_bytes(&change->after, change->after.file, &budget);
        g_ptr_array_add(shown, change);
    }
    pair_renames(shown);
}
