#include "workspace/prune.h"

#include "base/paths.h"
#include "base/tree.h"

#include <glib/gstdio.h>

#define KEPT_TIME (30 * G_TIME_SPAN_DAY)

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
