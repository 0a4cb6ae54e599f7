/* plan.h: what the launcher was asked to do. Strings point into argv. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { LEVEL_NONE, LEVEL_BASIC, LEVEL_FULL } Level;

typedef enum { MOUNT_READ, MOUNT_WRITE, MOUNT_HIDE, MOUNT_WITHHOLD, MOUNT_UNPLUG } MountKind;

typedef struct {
    MountKind kind;
    const char *path;
    int fd; /* the mount, once view.c has made it */
} Mount;

typedef struct {
    const char *path, *layer;
    bool staged; /* else it is a shield */
    int fd;      /* of the layer, while overlay.c works */
} Overlay;

typedef struct {
    Level level;
    long max_processes, max_megabytes;
    bool keep_modes, unmeasured;
    long isolated_seconds; /* 0 unless it is isolated */
    const char *cwd;
    const char *tmp;
    Mount *mounts;
    size_t n_mounts;
    Overlay *overlays;
    size_t n_overlays;
    char **command;
} Plan;
