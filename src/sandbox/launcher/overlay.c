#include "overlay.h"

#include "../protocol.h"
#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Unless it is volatile, unmounting waits for the whole disk to be synced. */
#define OPTIONS                                                                                    \
    "userxattr,volatile,lowerdir=.,upperdir=/proc/self/fd/%d/" KERF_LAYER_UPPER                    \
    ",workdir=/proc/self/fd/%d/" KERF_LAYER_WORK

static int
open_folder(const char *path)
{
    struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                            .resolve = RESOLVE_NO_SYMLINKS };
    int folder = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    if (folder < 0)
        fail(KERF_STEP_STAGE " in %s", path);
    return folder;
}

static void
make_read_only(const Plan *plan, const char *path)
{
    for (Mount *entry = plan->mounts; entry < plan->mounts + plan->n_mounts; entry++) {
        if (entry->kind == MOUNT_WRITE && strcmp(entry->path, path) == 0)
            entry->kind = MOUNT_READ;
    }
}

/* Folders go by descriptor, since the options give a meaning to commas and colons. */
static void
mount_overlay(const Plan *plan, const Overlay *overlay)
{
    char options[sizeof OPTIONS + 32];
    snprintf(options, sizeof options, OPTIONS, overlay->fd, overlay->fd);
    int lower = open_folder(overlay->path);
    if (fchdir(lower) < 0 || mount("kerf", ".", "overlay", 0, options) < 0) {
        if (overlay->staged)
            fail(KERF_STEP_STAGE " in %s%s", overlay->path,
                 errno == EINVAL ? ", which may have a mount inside it" : "");
        make_read_only(plan, overlay->path);
    }
    close(lower);
    close(overlay->fd);
}

void
mount_overlays(const Plan *plan)
{
    /* The layers may lie in one of the folders, so all are opened before any is covered. */
    for (size_t i = 0; i < plan->n_overlays; i++)
        plan->overlays[i].fd = open_folder(plan->overlays[i].layer);
    for (size_t i = 0; i < plan->n_overlays; i++)
        mount_overlay(plan, &plan->overlays[i]);
}
