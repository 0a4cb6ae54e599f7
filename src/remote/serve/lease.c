#include "serve/lease.h"

#include "base/error.h"
#include "env/codec.h"
#include "env/env.h"

#include <sys/stat.h>

#define LOST "If the link was lost meanwhile, the server has let go of it."

enum { MOST_HOPS = 4 };

KerfLease *
kerf_lease_new(const KerfServing *serving, gint64 hops, gboolean shared, GError **error)
{
    if (hops < 0 || hops >= MOST_HOPS) {
        kerf_fail(error, KERF_ERROR_INVALID,
                  "The request has gone through %d servers. Does a kerf serve have itself as its "
                  "remote_env?",
                  MOST_HOPS);
        return NULL;
    }
    g_autoptr(cJSON) settings = kerf_json_copy(serving->settings);
    kerf_json_set(settings, "hops", kerf_json_int(hops + 1));
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    KerfWorkspace *workspace = kerf_env_open(serving->folder, settings, notices, error);
    if (workspace == NULL)
        return NULL;
    KerfLease *lease = g_atomic_rc_box_new(KerfLease);
    *lease = (KerfLease){
        workspace,
        g_steal_pointer(&notices),
        shared ? NULL : g_cancellable_new(),
        .held =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)kerf_held_unref),
        .lent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_mutex_init(&lease->lock);
    return lease;
}

KerfLease *
kerf_lease_ref(KerfLease *lease)
{
    return g_atomic_rc_box_acquire(lease);
}

static void
clear_lease(gpointer data)
{
    KerfLease *lease = data;
    g_hash_table_unref(lease->held);
    g_hash_table_unref(lease->lent);
    lease->workspace->ops->free(lease->workspace);
    g_ptr_array_unref(lease->notices);
    g_clear_object(&lease->ended);
    g_mutex_clear(&lease->lock);
}

void
kerf_lease_unref(KerfLease *lease)
{
    g_atomic_rc_box_release_full(lease, clear_lease);
}

cJSON *
kerf_lease_hold(KerfLease *lease, const char *wanted, KerfReleaseFunc *release, gpointer data)
{
    char *handle = wanted != NULL ? g_strdup(wanted) : g_uuid_string_random();
    KerfHeld *held = g_atomic_rc_box_new(KerfHeld);
    *held = (KerfHeld){ lease, release, data };
    g_autoptr(KerfHeld) replaced = NULL;
    g_autofree char *key = NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lease->lock);
    g_hash_table_steal_extended(lease->held, handle, (gpointer *)&key, (gpointer *)&replaced);
    g_hash_table_insert(lease->held, handle, held);
    return kerf_json_string(handle);
}

KerfHeld *
kerf_lease_find(KerfLease *lease, const char *handle, KerfReleaseFunc *kind, gboolean take,
                GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lease->lock);
    KerfHeld *held = g_hash_table_lookup(lease->held, handle);
    if (held == NULL || held->release != kind) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "This lease has no such handle. " LOST);
        return NULL;
    }
    g_atomic_rc_box_acquire(held);
    if (take)
        g_hash_table_remove(lease->held, handle);
    return held;
}

static void
clear_held(gpointer data)
{
    KerfHeld *held = data;
    if (held->data != NULL)
        held->release(held->lease, held->data);
}

void
kerf_held_unref(KerfHeld *held)
{
    g_atomic_rc_box_release_full(held, clear_held);
}

void
kerf_lease_lend(KerfLease *lease, const KerfChangeset *changeset)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list_below(changeset, "/");
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lease->lock);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        const char *paths[] = { change->before.file, change->after.file, change->path };
        for (gsize j = 0; j < G_N_ELEMENTS(paths); j++) {
            if (paths[j] != NULL &&
                (paths[j] != change->path || !kerf_workspace_contains(lease->workspace, paths[j])))
                g_hash_table_add(lease->lent, g_strdup(paths[j]));
        }
    }
}

void
kerf_lease_recall(KerfLease *lease, const KerfChangeset *changeset)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list_below(changeset, "/");
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lease->lock);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        if (change->after.file != NULL)
            g_hash_table_remove(lease->lent, change->after.file);
    }
}

static gboolean
is_lent(KerfLease *lease, const char *path)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lease->lock);
    return g_hash_table_contains(lease->lent, path);
}

gboolean
kerf_lease_admit(const KerfLease *lease, const char *path, GError **error)
{
    return kerf_workspace_contains(lease->workspace, path) ||
           kerf_fail(error, KERF_ERROR_DENIED,
                     "%s is outside the folders that this server offers. Only its own --add-dir "
                     "can add one.",
                     path);
}

/* A server further on makes this check itself. */
static gboolean
admit_unlinked(const KerfLease *lease, const char *path, gboolean follow, GError **error)
{
    KerfWorkspace *workspace = lease->workspace;
    if (!kerf_lease_admit(lease, path, error))
        return FALSE;
    if (workspace->server != NULL)
        return TRUE;
    g_autoptr(KerfFileInfo) info = workspace->ops->stat(workspace, path, follow, error);
    if (info == NULL || g_str_equal(info->path, path))
        return info != NULL;
    return kerf_workspace_contains(workspace, info->path)
               ? kerf_fail(error, KERF_ERROR_CONFLICT, "%s leads through a link, to %s.", path,
                           info->path)
               : kerf_fail(error, KERF_ERROR_DENIED,
                           "%s leads outside the folders that this server offers.", path);
}

char *
kerf_lease_path(const KerfLease *lease, const cJSON *body, const char *key, GError **error)
{
    g_autofree char *written = kerf_codec_get_name(body, key);
    if (written == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "\"%s\" must be a path.", key);
        return NULL;
    }
    g_autofree char *path = g_canonicalize_filename(written, lease->workspace->root);
    return admit_unlinked(lease, path, g_str_equal(key, "cwd"), error) ? g_steal_pointer(&path)
                                                                       : NULL;
}

gboolean
kerf_lease_admit_image(KerfLease *lease, const KerfImage *image, GError **error)
{
    if (image->file != NULL && !is_lent(lease, image->file))
        return kerf_fail(error, KERF_ERROR_DENIED,
                         "The content is in no stage or record that this lease has. " LOST
                         " Nothing was changed.");
    return !image->spare || image->file != NULL || image->kind != KERF_KIND_FILE ||
           kerf_fail(error, KERF_ERROR_INVALID, "A \"spare\" image needs a \"file\".");
}

/* Below a link that the changes make or remove, a path is not where it now leads. */
static gboolean
is_below_link(const KerfChangeset *changeset, const char *path)
{
    g_autofree char *folder = g_strdup(path);
    for (char *slash; (slash = strrchr(folder, '/')) != NULL;) {
        *slash = '\0';
        const KerfChange *above = kerf_changeset_find(changeset, folder);
        if (above != NULL && above->before.kind != above->after.kind &&
            (above->before.kind == KERF_KIND_LINK || above->after.kind == KERF_KIND_LINK))
            return TRUE;
    }
    return FALSE;
}

/* `plain` has the folders that are known to lead through no link. */
static gboolean
admit_place(KerfLease *lease, const KerfChangeset *changeset, const KerfChange *change,
            GHashTable *plain, GError **error)
{
    const KerfImage *before = &change->before;
    g_autofree char *folder = g_path_get_dirname(change->path);
    /* Writing follows no link, but keeping such a file for undo would. */
    gboolean is_copied = before->kind == KERF_KIND_FILE && before->bytes == NULL;
    if (is_lent(lease, change->path))
        return TRUE;
    if (g_hash_table_contains(plain, folder) ||
        (!is_copied && is_below_link(changeset, change->path)))
        return kerf_lease_admit(lease, change->path, error);
    return admit_unlinked(lease, change->path, FALSE, error) &&
           g_hash_table_add(plain, g_steal_pointer(&folder));
}

static gboolean
admit_source(KerfLease *lease, const char *path, GError **error)
{
    g_autofree char *plain = path != NULL ? g_canonicalize_filename(path, "/") : NULL;
    return path == NULL || is_lent(lease, path) || kerf_lease_admit(lease, plain, error);
}

/* Otherwise new files would be prepared in the folder above it. */
static gboolean
admit_top(KerfLease *lease, const KerfChange *change, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(change->path);
    return kerf_workspace_contains(lease->workspace, folder) || is_lent(lease, change->path) ||
           (change->before.kind == KERF_KIND_FOLDER && change->after.kind == KERF_KIND_FOLDER &&
            (change->before.mode & S_IRWXU) == S_IRWXU) ||
           kerf_fail(
               error, KERF_ERROR_DENIED,
               "%s is a folder that this server offers, so it must stay one that can be written.",
               change->path);
}

gboolean
kerf_lease_admit_changes(KerfLease *lease, const KerfChangeset *changeset, GError **error)
{
    g_autoptr(GHashTable) plain = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) changes = kerf_changeset_list_below(changeset, "/");
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        if (!kerf_lease_admit_image(lease, &change->before, error) ||
            !kerf_lease_admit_image(lease, &change->after, error) ||
            !admit_place(lease, changeset, change, plain, error) ||
            !admit_top(lease, change, error) || !admit_source(lease, change->moved_from, error))
            return FALSE;
    }
    return TRUE;
}
