#include "workspace/prune.h"

#include "base/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <unistd.h>

#define KEPT_TIME (30 * G_TIME_SPAN_DAY)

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

char *
kerf_prune_folder(const char *folder, guint most, gint64 budget)
{
    g_autoptr(GPtrArray) names = kerf_sorted_names(folder);
    char *newest_removed = NULL;
    for (guint kept = 0, i = names->len; i-- > 0;) {
        char *rest;
        gint64 time = g_ascii_strtoll(names->pdata[i], &rest, 10);
        budget -=
            *rest == '-' ? CLAMP(g_ascii_strtoll(rest + 1, NULL, 10), 0, G_MAXINT64 >> 20) : 0;
        if (newest_removed == NULL &&
            (kept == 0 || (kept < most && budget >= 0 && time > g_get_real_time() - KEPT_TIME))) {
            kept++;
            continue;
        }
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        kerf_remove_tree(path);
        if (newest_removed == NULL)
            newest_removed = g_strdup(names->pdata[i]);
    }
    return newest_removed;
}

void
kerf_prune_stores(const char *folder)
{
    g_autoptr(GPtrArray) names = kerf_sorted_names(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *store = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *pending = g_build_filename(store, "pending", NULL);
        GStatBuf status;
        if (g_stat(pending, &status) == 0 &&
            status.st_mtime < (g_get_real_time() - KEPT_TIME) / G_USEC_PER_SEC)
            kerf_remove_tree(store);
    }
}
