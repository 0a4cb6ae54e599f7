/* plan.h: what the launcher was asked to do. Strings point into argv. */
#pragma once

#include <stddef.h>

typedef enum { MOUNT_READ, MOUNT_WRITE, MOUNT_HIDE, MOUNT_UNPLUG } MountKind;

typedef struct {
    MountKind kind;
    const char *path;
    int fd; /* the mount, once view.c has made it */
} Mount;

typedef struct {
    const char *cwd;
    const char *tmp;
    Mount *mounts;
    size_t n_mounts;
    char **command;
} Plan;
