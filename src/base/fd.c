#include "base/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void
kerf_fd_close(KerfFd fd)
{
    int saved = errno;
    close(fd);
    errno = saved;
}

gboolean
kerf_fd_write(int fd, const void *bytes, gsize length)
{
    for (gsize done = 0; done < length;) {
        gssize count = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, length - done));
        if (count < 0)
            return FALSE;
        done += count;
    }
    return TRUE;
}

int
kerf_fd_sealed(GBytes *bytes)
{
    g_auto(KerfFd) fd = memfd_create("input", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    gboolean ready =
        fd >= 0 && kerf_fd_write(fd, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) == 0 &&
        lseek(fd, 0, SEEK_SET) == 0;
    return ready ? g_steal_fd(&fd) : -1;
}

gboolean
kerf_fd_create(int folder, const char *name, const void *bytes, gsize length)
{
    g_auto(KerfFd) fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return FALSE;
    if (kerf_fd_write(fd, bytes, length))
        return TRUE;
    int saved = errno;
    unlinkat(folder, name, 0);
    errno = saved;
    return FALSE;
}

/* A kill or a power cut can leave the file empty. */
static gboolean
hide_from_git(int folder)
{
    struct stat status;
    if (fstatat(folder, ".gitignore", &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        (status.st_size > 0 || unlinkat(folder, ".gitignore", 0) != 0))
        return TRUE;
    return kerf_fd_create(folder, ".gitignore", "*\n", 2) || errno == EEXIST;
}

static int
open_own(const char *root, const char *subpath, gboolean create, gboolean private)
{
    g_autofree char *path = g_build_filename(".agents", subpath, NULL);
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    g_auto(KerfFd) folder = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    for (guint depth = 0; folder >= 0 && names[depth] != NULL; depth++) {
        g_auto(KerfFd) parent = g_steal_fd(&folder);
        /* .agents itself also holds what the user commits. */
        if (create && mkdirat(parent, names[depth], depth > 0 && private ? 0700 : 0777) != 0 &&
            errno != EEXIST)
            return -1;
        folder = openat(parent, names[depth], O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (create && private && folder >= 0 && depth == 1 && !hide_from_git(folder))
            return -1;
    }
    return g_steal_fd(&folder);
}

int
kerf_fd_open_private(const char *root, const char *subpath, gboolean create)
{
    return open_own(root, subpath, create, TRUE);
}

int
kerf_fd_open_shared(const char *root, const char *subpath)
{
    return open_own(root, subpath, TRUE, FALSE);
}
