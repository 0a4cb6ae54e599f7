#include "workspace/copy.h"

#include "base/error.h"
#include "base/fd.h"
#include "workspace/content.h"
#include "workspace/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

gboolean
kerf_copy_take(const char *path, gint64 largest, KerfImage *image, GError **error)
{
    if (!kerf_disk_glance(path, image, error))
        return FALSE;
    if (image->kind == KERF_KIND_FILE && image->size <= largest)
        return kerf_disk_snapshot(path, image, error);
    image->file = image->kind == KERF_KIND_FILE ? g_strdup(path) : NULL;
    return TRUE;
}

static gboolean
make(const char *path, const KerfImage *image)
{
    gsize size = 0;
    const char *bytes = image->bytes != NULL ? g_bytes_get_data(image->bytes, &size) : NULL;
    if (image->kind == KERF_KIND_LINK) {
        g_autofree char *target = g_strndup(bytes, size);
        return symlink(target, path) == 0;
    }
    if (image->kind != KERF_KIND_FILE)
        return image->kind != KERF_KIND_FOLDER || mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST;
    g_auto(KerfFd) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 &&
           (image->bytes != NULL ? kerf_fd_write(fd, bytes, size)
                                 : kerf_content_copy(image->file, fd)) &&
           fchmod(fd, image->mode & ACCESSPERMS) == 0;
}

gboolean
kerf_copy_put(const char *path, const KerfImage *image, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (make(path, image) ||
        (errno == ENOENT && g_mkdir_with_parents(folder, ACCESSPERMS) == 0 && make(path, image)))
        return TRUE;
    return image->file != NULL ? kerf_fail_errno(error, "Cannot copy %s", image->file)
                               : kerf_fail_errno(error, "Cannot write %s", path);
}
