#include "view.h"

#include "../protocol.h"
#include "overlay.h"
#include "quota.h"
#include "report.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* In the sandbox's own /dev, until the mounts are made. */
#define STAND_IN "/dev/withheld"

enum {
    WRITABLE = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
    READ_ONLY = WRITABLE | MOUNT_ATTR_RDONLY,
    /* A device on a read-only mount can be written, but its mode and owner cannot. */
    DEVICE = MOUNT_ATTR_NOSUID | MOUNT_ATTR_RDONLY,
};

static const char *const devices[] = { "/dev/null",   "/dev/zero",    "/dev/full",
                                       "/dev/random", "/dev/urandom", "/dev/tty" };

static const struct {
    const char *path, *target;
} device_links[] = {
    { "/dev/fd", "/proc/self/fd" },       { "/dev/stdin", "/proc/self/fd/0" },
    { "/dev/stdout", "/proc/self/fd/1" }, { "/dev/stderr", "/proc/self/fd/2" },
    { "/dev/ptmx", "pts/ptmx" },
};

/* Commands can write to folders on the way, and a link there must not redirect a mount. */
static int
open_without_links(int folder, const char *path)
{
    struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };
    return (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
}

static bool
is_folder(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISDIR(status.st_mode);
}

static void
restrict_mount(int fd, unsigned attributes, unsigned flags, const char *path)
{
    struct mount_attr change = { .attr_set = attributes };
    if (mount_setattr(fd, "", AT_EMPTY_PATH | flags, &change, sizeof change) < 0)
        fail("restrict the mount of %s", path);
}

/* A detached copy of the mounts at and under `path`. */
static int
copy_tree(const char *path, unsigned attributes)
{
    int source = open_without_links(AT_FDCWD, path);
    unsigned flags = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH;
    int tree = source < 0 ? -1 : open_tree(source, "", flags);
    if (tree < 0)
        fail("copy the mount of %s", path);
    close(source);
    restrict_mount(tree, attributes, AT_RECURSIVE, path);
    return tree;
}

/* Makes what is missing, which is possible only in the sandbox's own folders. */
static int
make_mount_point(const char *path, bool folder)
{
    int point = open_without_links(AT_FDCWD, path);
    if (point >= 0 || errno != ENOENT)
        return point;
    const char *name = strrchr(path, '/') + 1;
    char above[PATH_MAX];
    snprintf(above, sizeof above, "%s", path);
    int parent = make_mount_point(dirname(above), true);
    if (parent < 0)
        return -1;
    int made = folder ? mkdirat(parent, name, 0755) : mknodat(parent, name, S_IFREG | 0644, 0);
    point = made < 0 && errno != EEXIST ? -1 : open_without_links(parent, name);
    close(parent);
    return point;
}

static void
attach_at(int tree, int point, const char *path)
{
    unsigned flags = MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH;
    if (point < 0 || move_mount(tree, "", point, "", flags) < 0)
        fail("mount %s", path);
    close(point);
}

static void
attach(int tree, const char *path)
{
    attach_at(tree, make_mount_point(path, is_folder(tree)), path);
    close(tree);
}

static void
mount_new(const char *type, const char *path, unsigned long flags, const char *options)
{
    if (mount(type, path, type, MS_NOSUID | flags, options) < 0)
        fail("mount a new %s", path);
}

static void
replace_if_present(const char *path, const char *options)
{
    if (access(path, F_OK) == 0)
        mount_new("tmpfs", path, MS_NODEV, options);
}

static void
mount_devices(const int *nodes)
{
    mount_new("tmpfs", "/dev", MS_NODEV, "mode=755");
    for (size_t i = 0; i < COUNT(devices); i++)
        attach(nodes[i], devices[i]);
    for (size_t i = 0; i < COUNT(device_links); i++)
        must(symlink(device_links[i].target, device_links[i].path), "make the links in /dev");
    must(mkdir("/dev/shm", 01777), "make /dev/shm");
    must(mkdir("/dev/pts", 0755), "make /dev/pts");
    mount_new("devpts", "/dev/pts", MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620");
}

/* The kernel lets uid 0 change its settings in /proc even with no capabilities. */
static void
protect_kernel_settings(void)
{
    DIR *proc = opendir("/proc");
    if (proc == NULL)
        fail("list /proc");
    for (const struct dirent *entry; (entry = readdir(proc)) != NULL;) {
        const char *name = entry->d_name;
        struct stat status;
        if (entry->d_type == DT_LNK || name[0] == '.' || isdigit((unsigned char)name[0]))
            continue;
        must(fstatat(dirfd(proc), name, &status, 0), "examine /proc");
        if (S_ISDIR(status.st_mode) || (status.st_mode & S_IWUSR) != 0) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "/proc/%s", name);
            attach(copy_tree(path, READ_ONLY), path);
        }
    }
    closedir(proc);
}

static int
new_empty_folder(void)
{
    int context = must(fsopen("tmpfs", FSOPEN_CLOEXEC), "open tmpfs");
    must(fsconfig(context, FSCONFIG_SET_STRING, "mode", "755", 0), "configure tmpfs");
    must(fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0), "create a tmpfs");
    int folder = must(fsmount(context, FSMOUNT_CLOEXEC, WRITABLE), "mount a tmpfs");
    close(context);
    return folder;
}

static int
copy_stand_in(void)
{
    int file = open(STAND_IN, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (file >= 0) {
        must(write(file, KERF_WITHHELD_TEXT, strlen(KERF_WITHHELD_TEXT)), "write " STAND_IN);
        close(file);
    }
    return copy_tree(STAND_IN, READ_ONLY);
}

/* A folder's cover stays writable for now, since a later mount may need a place in it. */
static void
cover(Mount *hidden)
{
    int point = open_without_links(AT_FDCWD, hidden->path);
    if (point < 0 && hidden->kind == MOUNT_UNPLUG)
        return;
    if (point < 0)
        fail("hide %s", hidden->path);
    hidden->fd = is_folder(point)                 ? new_empty_folder()
                 : hidden->kind == MOUNT_WITHHOLD ? copy_stand_in()
                                                  : copy_tree("/dev/null", DEVICE);
    attach_at(hidden->fd, point, hidden->path);
}

static bool
is_tree(const Mount *entry)
{
    return entry->kind == MOUNT_READ || entry->kind == MOUNT_WRITE;
}

/* Returns whether the plan has / writable. A mount on / would not be seen, so it gets none. */
static bool
copy_trees(Plan *plan)
{
    bool root_writable = false;
    for (Mount *entry = plan->mounts; entry < plan->mounts + plan->n_mounts; entry++) {
        if (strcmp(entry->path, "/") == 0)
            root_writable = entry->kind == MOUNT_WRITE;
        else if (is_tree(entry))
            entry->fd = copy_tree(entry->path, entry->kind == MOUNT_WRITE ? WRITABLE : READ_ONLY);
    }
    return root_writable;
}

static void
apply_mounts(Plan *plan)
{
    const Mount *end = plan->mounts + plan->n_mounts;
    for (Mount *entry = plan->mounts; entry < end; entry++) {
        if (!is_tree(entry))
            cover(entry);
        else if (entry->fd >= 0)
            attach(entry->fd, entry->path);
    }
    for (const Mount *entry = plan->mounts; entry < end; entry++) {
        if (entry->kind == MOUNT_HIDE || entry->kind == MOUNT_WITHHOLD)
            restrict_mount(entry->fd, MOUNT_ATTR_RDONLY, 0, entry->path);
    }
    unlink(STAND_IN);
}

void
build_view(Plan *plan)
{
    must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "make the mounts private");

    /* Take hold of all that is to be shown before anything is covered. */
    int tmp = copy_tree(plan->tmp, WRITABLE);
    mount_overlays(plan);
    bool root_writable = copy_trees(plan);
    int nodes[COUNT(devices)];
    for (size_t i = 0; i < COUNT(devices); i++)
        nodes[i] = copy_tree(devices[i], DEVICE);

    int root = must(open_without_links(AT_FDCWD, "/"), "open /");
    restrict_mount(root, root_writable ? WRITABLE : READ_ONLY, AT_RECURSIVE, "/");
    attach_at(tmp, open("/tmp", O_PATH | O_CLOEXEC), "/tmp");
    if (plan->isolated_seconds > 0)
        replace_if_present("/tmp", "mode=755");
    replace_if_present("/run", "mode=755");
    replace_if_present("/var/tmp", "mode=1777");
    mount_devices(nodes);
    apply_mounts(plan);
    mount_new("proc", "/proc", MS_NODEV | MS_NOEXEC, NULL);
    if (geteuid() == 0) {
        limit_pid_namespace(plan);
        protect_kernel_settings();
    }
}
