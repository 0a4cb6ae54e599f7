#include "overlay.h"

#include "../protocol.h"
#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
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

/* Folders go by descriptor, since the options give a meaning to commas and colons. */
static void
mount_overlay(const char *path, int layer)
{
    char options[sizeof OPTIONS + 32];
    snprintf(options, sizeof options, OPTIONS, layer, layer);
    int lower = open_folder(path);
    if (fchdir(lower) < 0 || mount("kerf", ".", "overlay", 0, options) < 0)
        fail(KERF_STEP_STAGE " in %s%s", path,
             errno == EINVAL ? ", which may have a mount inside it" : "");
    close(lower);
    close(layer);
}

void
mount_overlays(const Plan *plan)
{
    /* The layers may lie in one of the folders, so all are opened before any is covered. */
    for (size_t i = 0; i < plan->n_overlays; i++)
        plan->overlays[i].fd = open_folder(plan->overlays[i].layer);
    for (size_t i = 0; i < plan->n_overlays; i++)
        mount_overlay(plan->overlays[i].path, plan->overlays[i].fd);
}
