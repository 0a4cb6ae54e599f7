/* changeset.h: what some paths hold before and after a change. Plain data; does no I/O. */
#pragma once

#include <glib.h>

enum {
    KERF_CHANGE_MAX_FILE = 64 << 20,
    KERF_CHANGE_MAX_BYTES = 256 << 20,
    KERF_CHANGE_MAX_PATHS = 20000,
};

typedef enum {
    KERF_KIND_NONE,
    KERF_KIND_FILE,
    KERF_KIND_FOLDER,
    KERF_KIND_LINK,
    KERF_KIND_OTHER,
} KerfKind;

const char *kerf_kind_name(KerfKind kind);
KerfKind kerf_kind_from_name(const char *name);

/* What one path holds. All zeroes is nothing.
 *
 * Build output is too much to read, so a file may have no `bytes` and be known by its stamp: its
 * size and time. As an `after` it then needs a `file`. */
typedef struct {
    KerfKind kind;
    guint mode;            /* permission bits of a file or folder */
    GBytes *bytes;         /* a file's content or a link's target, else NULL */
    gint64 size, modified; /* a file's stamp, in bytes and nanoseconds; 0 if it was not taken */
    char *file;            /* NULL, or a file elsewhere that has this content and stamp */
    gboolean spare;        /* `file` is a scratch copy, which may itself be put in place; a folder
                            * keeps its `modified` */
} KerfImage;

void kerf_image_clear(KerfImage *image);
void kerf_image_copy(KerfImage *to, const KerfImage *from);

/* Takes `bytes`. Unless they are what it holds already, the image loses its stamp and its `file`.
 */
void kerf_image_set_bytes(KerfImage *image, GBytes *bytes);

gboolean kerf_image_equal(const KerfImage *a, const KerfImage *b);

gint64 kerf_image_size(const KerfImage *image);

/* SHA-256 in hex, or "" if it has no bytes. */
char *kerf_image_hash(const KerfImage *image);

typedef struct {
    char *path; /* absolute, and through no link */
    KerfImage before, after;
    char *moved_from;   /* NULL, or the path whose content this takes over */
    gboolean bulk;      /* ignored output or git's own data, which is counted and not shown */
    gboolean disturbed; /* in a sum of changes: someone else changed it between two of them */
} KerfChange;

typedef struct KerfChangeset KerfChangeset;

KerfChangeset *kerf_changeset_new(void);
void kerf_changeset_free(KerfChangeset *changeset);

/* Of the changes that change something. Their bytes are shared. */
KerfChangeset *kerf_changeset_copy(const KerfChangeset *changeset);

/* Adds a path that is not in it yet, unchanged so far. Changes belong to their changeset. */
KerfChange *kerf_changeset_add(KerfChangeset *changeset, const char *path, const KerfImage *before);
KerfChange *kerf_changeset_find(const KerfChangeset *changeset, const char *path);
guint kerf_changeset_size(const KerfChangeset *changeset);

/* The changes that change something, each folder before what it holds. */
GPtrArray *kerf_changeset_list(const KerfChangeset *changeset);

/* All that it has below `folder`, changed or not, in the same order. */
GPtrArray *kerf_changeset_list_below(const KerfChangeset *changeset, const char *folder);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KerfImage, kerf_image_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfChangeset, kerf_changeset_free)
