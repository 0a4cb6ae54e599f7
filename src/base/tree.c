#include "base/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* By descriptor, since a command can nest folders deeper than a path can reach. */
static void
remove_at(int parent, const char *name, gboolean is_folder)
{
    if (!is_folder && (unlinkat(parent, name, 0) == 0 || errno != EISDIR))
        return;
    int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC, fd = openat(parent, name, flags);
    if (fd < 0 && errno == EACCES && fchmodat(parent, name, 0700, 0) == 0)
        fd = openat(parent, name, flags);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    if (folder == NULL)
        return;
    fchmod(fd, 0700);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_at(fd, entry->d_name, entry->d_type == DT_DIR);
    }
    closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void
kerf_remove_tree(const char *path)
{
    remove_at(AT_FDCWD, path, FALSE);
}
