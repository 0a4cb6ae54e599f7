/* stage_walk.c: reads an overlay's upper layer. There a device node is a whiteout, which deletes
 * what is below it, and a folder is merged with the one below unless it is marked opaque. */
#include "base/error.h"
#include "workspace/content.h"
#include "workspace/disk.h"
#include "workspace/stage_parts.h"

#include <linux/limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define OVERLAY_MARK "user.overlay."

typedef struct {
    Stage *stage;
    GError **error;
} Walk;

/* A time in the future is from before the clock was set back. */
static gboolean
changed_meanwhile(const Walk *walk, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return FALSE;
    gint64 changed = status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec;
    return changed > walk->stage->began && changed / 1000 <= g_get_real_time();
}

static void
note_conflict(const Walk *walk, const char *path)
{
    Stage *stage = walk->stage;
    char **first = g_str_has_suffix(path, "/.git/index") && stage->busy_index == NULL
                       ? &stage->busy_index
                       : &stage->base.conflict;
    if (*first == NULL)
        *first = g_strdup(path);
}

static void
add(const Walk *walk, const char *path, const KerfImage *before, const KerfImage *after)
{
    if (before->kind != KERF_KIND_NONE && before->kind != KERF_KIND_FOLDER &&
        changed_meanwhile(walk, path))
        note_conflict(walk, path);
    kerf_image_copy(&kerf_changeset_add(walk->stage->base.changes, path, before)->after, after);
}

static void
add_name(const char *name, KerfKind kind G_GNUC_UNUSED, gpointer names)
{
    g_hash_table_add(names, g_strdup(name));
}

static GHashTable *
names_in(const char *folder, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return kerf_disk_scan(folder, add_name, names, error) ? g_steal_pointer(&names) : NULL;
}

/* Deletes all that is really in `folder`, but for the names in `kept`, which may be NULL. */
static gboolean
empty_folder(const Walk *walk, const char *folder, GHashTable *kept)
{
    g_autoptr(GHashTable) names = names_in(folder, walk->error);
    if (names == NULL)
        return FALSE;
    GHashTableIter next;
    g_hash_table_iter_init(&next, names);
    for (gpointer name; g_hash_table_iter_next(&next, &name, NULL);) {
        if (kept != NULL && g_hash_table_contains(kept, name))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_auto(KerfImage) before = { 0 };
        if (!kerf_disk_glance(path, &before, walk->error) ||
            (before.kind == KERF_KIND_FOLDER && !empty_folder(walk, path, NULL)))
            return FALSE;
        add(walk, path, &before, &(KerfImage){ 0 });
    }
    return TRUE;
}

/* Takes the overlay's marks off a file that may be put in place. Returns whether it had any, which
 * means that it was copied up. */
static gboolean
strip_marks(const char *file, guint mode)
{
    g_autofree char *names = g_malloc(XATTR_LIST_MAX);
    gssize length = llistxattr(file, names, XATTR_LIST_MAX);
    gboolean marked = FALSE;
    for (gssize at = 0; at < length; at += strlen(names + at) + 1) {
        if (!g_str_has_prefix(names + at, OVERLAY_MARK))
            continue;
        marked = TRUE;
        if (lremovexattr(file, names + at) != 0 && chmod(file, mode | S_IWUSR) == 0) {
            lremovexattr(file, names + at);
            chmod(file, mode);
        }
    }
    return marked;
}

gboolean
kerf_stage_is_touch(const KerfChange *change)
{
    if (change->before.kind != KERF_KIND_FILE || change->after.kind != KERF_KIND_FILE)
        return FALSE;
    /* A command can set any time, so stamps that agree prove nothing. */
    KerfImage before = change->before;
    before.modified = ~change->after.modified;
    return kerf_content_holds(change->path, &before, &change->after);
}

static void
add_file(const Walk *walk, const char *path, const char *file, const KerfImage *before,
         KerfImage *after)
{
    after->file = g_strdup(file);
    after->spare = TRUE;
    if (strip_marks(file, after->mode) && before->kind == KERF_KIND_NONE) {
        /* It was moved here, or else its original has been deleted since. */
        g_autofree char *folder = g_path_get_dirname(path);
        if (changed_meanwhile(walk, folder))
            note_conflict(walk, path);
    }
    KerfChange change = { (char *)path, *before, .after = *after };
    if (before->modified != after->modified || !kerf_stage_is_touch(&change))
        add(walk, path, before, after);
}

static gboolean walk_entry(const Walk *walk, const char *path, const char *upper, gboolean opaque);

/* `opaque` says that a folder above hides the lower layer already. */
static gboolean
walk_folder(const Walk *walk, const char *path, const char *upper, const KerfImage *before,
            KerfImage *after, gboolean opaque)
{
    struct stat status;
    if (lstat(upper, &status) != 0 ||
        ((after->mode & S_IRWXU) != S_IRWXU && chmod(upper, after->mode | S_IRWXU) != 0))
        return kerf_fail_errno(walk->error, "Cannot open %s", upper);
    after->modified = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    after->spare = TRUE;
    if (!kerf_image_equal(before, after))
        add(walk, path, before, after);

    char mark = 0;
    opaque = opaque || (lgetxattr(upper, OVERLAY_MARK "opaque", &mark, 1) == 1 && mark == 'y');
    g_autoptr(GHashTable) names = names_in(upper, walk->error);
    if (names == NULL ||
        (opaque && before->kind == KERF_KIND_FOLDER && !empty_folder(walk, path, names)))
        return FALSE;
    GHashTableIter next;
    g_hash_table_iter_init(&next, names);
    for (gpointer name; g_hash_table_iter_next(&next, &name, NULL);) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        g_autofree char *upper_child = g_build_filename(upper, name, NULL);
        if (!walk_entry(walk, child, upper_child, opaque))
            return FALSE;
    }
    return TRUE;
}

static gboolean
is_whiteout(const char *upper)
{
    struct stat status;
    return lstat(upper, &status) == 0 && S_ISCHR(status.st_mode);
}

static gboolean
walk_entry(const Walk *walk, const char *path, const char *upper, gboolean opaque)
{
    g_auto(KerfImage) before = { 0 }, after = { 0 };
    if (!kerf_disk_glance(path, &before, walk->error) ||
        !kerf_disk_glance(upper, &after, walk->error))
        return FALSE;
    if (after.kind == KERF_KIND_FOLDER)
        return walk_folder(walk, path, upper, &before, &after, opaque);
    if (after.kind == KERF_KIND_OTHER) {
        if (!is_whiteout(upper) && before.kind == KERF_KIND_OTHER)
            return TRUE;
        if (!is_whiteout(upper))
            g_ptr_array_add(walk->stage->base.left_out, g_strdup(path));
        kerf_image_clear(&after);
    }

    if (after.kind == KERF_KIND_FILE)
        add_file(walk, path, upper, &before, &after);
    else if (!kerf_image_equal(&before, &after))
        add(walk, path, &before, &after);
    return before.kind != KERF_KIND_FOLDER || empty_folder(walk, path, NULL);
}

gboolean
kerf_stage_walk(Stage *stage, const char *folder, const char *upper, GError **error)
{
    return walk_entry(&(Walk){ stage, error }, folder, upper, FALSE);
}
