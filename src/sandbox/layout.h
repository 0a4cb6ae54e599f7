/* layout.h: which paths one command may read and write. The rule for the nearest folder above a
 * path decides; with none, the path is read-only. Paths are canonical. */
#pragma once

#include <glib.h>

typedef enum {
    KERF_ACCESS_READ,
    KERF_ACCESS_WRITE,
    KERF_ACCESS_HIDE,
    KERF_ACCESS_WITHHOLD, /* hidden, behind a line that says so */
    KERF_ACCESS_UNPLUG,   /* a socket */
    KERF_ACCESS_OWN,      /* the sandbox has a folder of its own here, such as /tmp */
} KerfAccess;

typedef struct KerfLayout KerfLayout;

KerfLayout *kerf_layout_new(void);
void kerf_layout_free(KerfLayout *layout);

KerfAccess kerf_layout_get(const KerfLayout *layout, const char *path);
void kerf_layout_set(KerfLayout *layout, const char *path, KerfAccess access);

/* Makes `path` readable if one of the sandbox's own folders would cover it. */
void kerf_layout_reveal(KerfLayout *layout, const char *path);

/* Takes rights away from `path`, if it has them. The writable folders above it become mount
 * points, since renaming one would carry the path away from its rule. */
void kerf_layout_narrow(KerfLayout *layout, const char *path, KerfAccess access);

/* For the basic level, which cannot put folders of its own over the host's, and hides them. */
void kerf_layout_hide_own(KerfLayout *layout);

/* Adds the launcher's options. */
void kerf_layout_write(const KerfLayout *layout, GStrvBuilder *arguments);
