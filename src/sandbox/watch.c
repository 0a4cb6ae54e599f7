#include "sandbox/watch.h"

#include <sys/stat.h>

typedef struct {
    char *path;
    ino_t inode; /* 0 if it was missing */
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
    Watched watched = { g_strdup(path), inode_of(path) };
    g_array_append_val(watch->paths, watched);
}

char *
kerf_watch_warnings(const KerfWatch *watch)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < watch->paths->len; i++) {
        const Watched *watched = &g_array_index(watch->paths, Watched, i);
        ino_t inode = inode_of(watched->path);
        if (inode != 0 && inode != watched->inode)
            g_string_append_printf(text,
                                   "kerf: warning: %s was %s while this command ran. Programs "
                                   "outside the sandbox obey it, so check what it holds.\n",
                                   watched->path, watched->inode == 0 ? "created" : "replaced");
    }
    return g_string_free(text, text->len == 0);
}
