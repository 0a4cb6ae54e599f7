#include "workspace/write.h"

#include "base/error.h"
#include "base/fd.h"
#include "workspace/content.h"
#include "workspace/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>

enum { MAX_ATTRIBUTES = 64 * 1024 };

/* A name in an open folder. */
typedef struct {
    int folder;
    char *name;
} Place;

static void
place_clear(Place *place)
{
    int saved = errno;
    if (place->folder >= 0)
        close(place->folder);
    g_free(place->name);
    errno = saved;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

static Place
place_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    char *name = g_path_get_basename(path);
    return (Place){ kerf_disk_open(folder, O_PATH | O_DIRECTORY), name };
}

static gboolean
is_closed(const KerfImage *image)
{
    return image->kind == KERF_KIND_FOLDER && (image->mode & S_IRWXU) != S_IRWXU;
}

/* In the nearest folder that can be written already, and so on the right file system. */
static Place
temporary_place(const KerfChangeset *changeset, const KerfChange *change, const char *id)
{
    g_autofree char *folder = g_path_get_dirname(change->path);
    for (const KerfChange *parent;
         (parent = kerf_changeset_find(changeset, folder)) != NULL &&
         (parent->before.kind != KERF_KIND_FOLDER || is_closed(&parent->before));) {
        g_free(folder);
        folder = g_path_get_dirname(parent->path);
    }
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, change->path, -1);
    char *name = g_strdup_printf(".kerf-%s-%.16s", id, key);
    return (Place){ kerf_disk_open(folder, O_PATH | O_DIRECTORY), name };
}

/* Owner, access lists and labels. What the user may not set is left, as editors leave it. */
static void
inherit_attributes(int fd, const char *path)
{
    g_auto(KerfFd) old = kerf_disk_open(path, O_RDONLY | O_NONBLOCK);
    struct stat status;
    if (old < 0 || fstat(old, &status) != 0)
        return;
    if (fchown(fd, status.st_uid, status.st_gid) != 0 && fchown(fd, -1, status.st_gid) != 0)
        g_debug("%s changes owner", path);

    g_autofree char *names = g_malloc(MAX_ATTRIBUTES), *value = g_malloc(MAX_ATTRIBUTES);
    gssize length = flistxattr(old, names, MAX_ATTRIBUTES);
    for (gssize at = 0; at < length; at += strlen(names + at) + 1) {
        gssize size = fgetxattr(old, names + at, value, MAX_ATTRIBUTES);
        if (size >= 0 && strcmp(names + at, "security.capability") != 0)
            fsetxattr(fd, names + at, value, size, 0);
    }
}

static void
keep_time(int fd, const KerfImage *image)
{
    struct timespec modified = { image->modified / 1000000000, image->modified % 1000000000 };
    if (image->spare)
        futimens(fd, (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, modified });
}

static gboolean
create_temporary(const Place *place, const KerfChange *change)
{
    const KerfImage *after = &change->after;
    gsize size = 0;
    const char *bytes = after->bytes != NULL ? g_bytes_get_data(after->bytes, &size) : NULL;
    if (change->after.kind == KERF_KIND_LINK) {
        g_autofree char *target = g_strndup(bytes, size);
        return symlinkat(target, place->folder, place->name) == 0;
    }

    /* That costs the same for any size, and keeps the time that build tools go by. */
    if (after->spare && linkat(AT_FDCWD, after->file, place->folder, place->name, 0) == 0) {
        g_auto(KerfFd) fd = change->bulk || change->before.kind != KERF_KIND_FILE
                                ? -1
                                : open(after->file, O_RDONLY | O_CLOEXEC);
        return fd < 0 || fdatasync(fd) == 0;
    }

    g_auto(KerfFd) fd =
        openat(place->folder, place->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || !(after->bytes != NULL ? kerf_fd_write(fd, bytes, size)
                                         : kerf_content_copy(after->file, fd)))
        return FALSE;
    const char *original = change->moved_from != NULL              ? change->moved_from
                           : change->before.kind == KERF_KIND_FILE ? change->path
                                                                   : NULL;
    if (original != NULL)
        inherit_attributes(fd, original);
    keep_time(fd, after);
    /* File systems without modes refuse this, and are written all the same. */
    fchmod(fd, change->after.mode);
    /* Or a power cut could leave an empty file where a full one was. */
    return original == NULL || change->bulk || fdatasync(fd) == 0;
}

gboolean
kerf_write_prepare(const KerfChangeset *changeset, const char *id, GError **error)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        if (change->after.kind != KERF_KIND_FILE && change->after.kind != KERF_KIND_LINK)
            continue;
        g_auto(Place) place = temporary_place(changeset, change, id);
        if (place.folder < 0 || !create_temporary(&place, change))
            return kerf_fail_errno(error, "Cannot write %s", change->path);
    }
    return TRUE;
}

void
kerf_write_clean(const KerfChangeset *changeset, const char *id)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++) {
        g_auto(Place) place = temporary_place(changeset, changes->pdata[i], id);
        unlinkat(place.folder, place.name, 0);
    }
}

static gboolean
holds_only_known(const KerfChangeset *changeset, const char *folder)
{
    g_autoptr(GPtrArray) entries = kerf_disk_list(folder, NULL);
    for (guint i = 0; entries != NULL && i < entries->len; i++) {
        const KerfFileInfo *entry = entries->pdata[i];
        g_autofree char *path = g_build_filename(folder, entry->path, NULL);
        if (kerf_changeset_find(changeset, path) == NULL)
            return FALSE;
    }
    return TRUE;
}

static gboolean
removes_folder(const KerfChange *change)
{
    return change->before.kind == KERF_KIND_FOLDER && change->after.kind != KERF_KIND_FOLDER;
}

gboolean
kerf_write_verify(const KerfChangeset *changeset, GError **error)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        g_auto(KerfImage) now = { 0 };
        if (!kerf_disk_glance(change->path, &now, error))
            return FALSE;
        if (!kerf_content_holds(change->path, &now, &change->before) ||
            (removes_folder(change) && !holds_only_known(changeset, change->path)))
            return kerf_fail(error, KERF_ERROR_CONFLICT,
                             "%s was changed by someone else meanwhile. Read it again.",
                             change->path);
    }
    return TRUE;
}

/* Clears the way, unless a rename will replace what is there. */
static gboolean
remove_old(const KerfChange *change)
{
    gboolean was_folder = change->before.kind == KERF_KIND_FOLDER;
    if (change->before.kind == KERF_KIND_NONE ||
        (change->after.kind != KERF_KIND_NONE &&
         was_folder == (change->after.kind == KERF_KIND_FOLDER)))
        return TRUE;
    g_auto(Place) place = place_of(change->path);
    return place.folder >= 0 &&
           unlinkat(place.folder, place.name, was_folder ? AT_REMOVEDIR : 0) == 0;
}

static gboolean
put_new(const KerfChangeset *changeset, const KerfChange *change, const char *id)
{
    if (change->after.kind == KERF_KIND_NONE)
        return TRUE;
    g_auto(Place) place = place_of(change->path);
    if (place.folder < 0)
        return FALSE;
    if (change->after.kind == KERF_KIND_FOLDER) {
        return change->before.kind == KERF_KIND_FOLDER ||
               mkdirat(place.folder, place.name, change->after.mode | S_IRWXU) == 0;
    }
    g_auto(Place) temporary = temporary_place(changeset, change, id);
    return temporary.folder >= 0 &&
           renameat(temporary.folder, temporary.name, place.folder, place.name) == 0;
}

gboolean
kerf_write_commit(const KerfChangeset *changeset, const char *id, GError **error)
{
    g_autoptr(GPtrArray) list = kerf_changeset_list(changeset);
    KerfChange **changes = (KerfChange **)list->pdata;
    for (guint i = 0; i < list->len; i++) {
        if (is_closed(&changes[i]->before)) {
            g_auto(Place) place = place_of(changes[i]->path);
            fchmodat(place.folder, place.name, changes[i]->before.mode | S_IRWXU,
                     AT_SYMLINK_NOFOLLOW);
        }
    }
    for (guint i = list->len; i-- > 0;) {
        if (!remove_old(changes[i]))
            return kerf_fail_errno(error, "Cannot remove %s", changes[i]->path);
    }
    for (guint i = 0; i < list->len; i++) {
        if (!put_new(changeset, changes[i], id))
            return kerf_fail_errno(error, "Cannot write %s", changes[i]->path);
    }
    /* Last, since a folder's mode may forbid filling it. */
    for (guint i = list->len; i-- > 0;) {
        if (changes[i]->after.kind == KERF_KIND_FOLDER) {
            g_auto(KerfFd) fd = kerf_disk_open(changes[i]->path, O_RDONLY | O_DIRECTORY);
            keep_time(fd, &changes[i]->after);
            fchmod(fd, changes[i]->after.mode);
        }
    }
    return TRUE;
}

/* Whether a commit that stopped part of the way could have left `now` there. */
static gboolean
is_own_doing(const KerfChange *change, const KerfImage *now)
{
    if (now->kind == KERF_KIND_NONE)
        return change->before.kind != change->after.kind;
    return now->kind == KERF_KIND_FOLDER ? change->after.kind == KERF_KIND_FOLDER
                                         : kerf_content_holds(change->path, now, &change->after);
}

gboolean
kerf_write_roll_back(const KerfChangeset *changeset, const char *id, GError **error)
{
    kerf_write_clean(changeset, id);
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    g_autoptr(KerfChangeset) reverse = kerf_changeset_new();
    /* Deepest first, so that a folder is known to end up empty before it is taken away. */
    for (guint i = changes->len; i-- > 0;) {
        const KerfChange *change = changes->pdata[i];
        g_auto(KerfImage) now = { 0 };
        if (!kerf_disk_glance(change->path, &now, error))
            return FALSE;
        gboolean adopted = now.kind == KERF_KIND_FOLDER && change->before.kind != now.kind &&
                           !holds_only_known(reverse, change->path);
        if (is_own_doing(change, &now) && !adopted && change->before.kind != KERF_KIND_OTHER &&
            !kerf_content_holds(change->path, &now, &change->before))
            kerf_image_copy(&kerf_changeset_add(reverse, change->path, &now)->after,
                            &change->before);
    }

    kerf_write_clean(reverse, id);
    gboolean done = kerf_write_prepare(reverse, id, error) && kerf_write_commit(reverse, id, error);
    kerf_write_clean(reverse, id);
    return done;
}
