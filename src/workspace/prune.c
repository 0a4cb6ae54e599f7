#include "workspace/prune.h"

#include <glib/gstdio.h>
#include <stdio.h>

#define KEPT_TIME (30 * G_TIME_SPAN_DAY)

static int
compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *
kerf_sorted_names(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

void
kerf_remove_tree(const char *path)
{
    GStatBuf status;
    if (g_lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        g_chmod(path, 0700);
        g_autoptr(GPtrArray) names = kerf_sorted_names(path);
        for (guint i = 0; i < names->len; i++) {
            g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
            kerf_remove_tree(child);
        }
    }
    g_remove(path);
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
