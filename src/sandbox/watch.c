#include "sandbox/watch.h"

#include <sys/stat.h>

typedef struct {
    char *path;
    ino_t inode; /* 0 if it was missing */
    gboolean has_stamp;
    guint64 stamp;
} Watched;

struct KerfWatch {
    GArray *paths;
};

static ino_t
inode_of(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_ino : 0;
}

static guint64
file_stamp(const char *path)
{
    struct stat status;
    if (lstat(path, &status) < 0 || S_ISDIR(status.st_mode))
        return 0;
    return status.st_ctim.tv_sec * G_GUINT64_CONSTANT(1000000000) + status.st_ctim.tv_nsec;
}

/* By change times, which a command cannot set. */
static guint64
stamp_of(const char *path)
{
    guint64 stamp = file_stamp(path);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        stamp += file_stamp(entry);
    }
    return stamp;
}

static void
clear_watched(gpointer watched)
{
    g_free(((Watched *)watched)->path);
}

KerfWatch *
kerf_watch_new(void)
{
    KerfWatch *watch = g_new(KerfWatch, 1);
    watch->paths = g_array_new(FALSE, FALSE, sizeof(Watched));
    g_array_set_clear_func(watch->paths, clear_watched);
    return watch;
}

void
kerf_watch_free(KerfWatch *watch)
{
    g_array_unref(watch->paths);
    g_free(watch);
}

void
kerf_watch_add(KerfWatch *watch, const char *path)
{
    Watched watched = { .path = g_strdup(path), .inode = inode_of(path) };
    g_array_append_val(watch->paths, watched);
}

void
kerf_watch_add_content(KerfWatch *watch, const char *path)
{
    Watched watched = { g_strdup(path), inode_of(path), TRUE, stamp_of(path) };
    g_array_append_val(watch->paths, watched);
}

/* NULL if nothing happened that could make it do harm. */
static const char *
what_happened(const Watched *watched)
{
    ino_t inode = inode_of(watched->path);
    if (inode == 0)
        return NULL;
    if (inode != watched->inode)
        return watched->inode == 0 ? "created" : "replaced";
    return watched->has_stamp && stamp_of(watched->path) != watched->stamp ? "changed" : NULL;
}

char *
kerf_watch_warnings(const KerfWatch *watch)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < watch->paths->len; i++) {
        const Watched *watched = &g_array_index(watch->paths, Watched, i);
        const char *event = what_happened(watched);
        if (event != NULL)
            g_string_append_printf(text,
                                   "kerf: warning: %s was %s while this command ran. Programs "
                                   "outside the sandbox obey it, so check what it holds.\n",
                                   watched->path, event);
    }
    return g_string_free(text, text->len == 0);
}
