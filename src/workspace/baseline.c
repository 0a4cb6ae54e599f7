#include "workspace/baseline.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/tree.h"
#include "workspace/capture.h"
#include "workspace/copy.h"

#include <stdio.h>

#define LAYERS "base"
#define NAMES "names"

gboolean
kerf_baseline_add(const char *folder, const char *layer, const KerfChangeset *images,
                  GError **error)
{
    g_autofree char *draft = g_build_filename(folder, "draft", NULL);
    g_autofree char *layers = g_build_filename(folder, LAYERS, NULL);
    g_autofree char *finished = g_build_filename(layers, layer, NULL);
    g_autofree char *index = g_build_filename(draft, NAMES, NULL);
    kerf_remove_tree(draft);
    if (g_mkdir_with_parents(draft, 0700) != 0 || g_mkdir_with_parents(layers, 0700) != 0)
        return kerf_fail_errno(error, "Cannot write in %s", folder);

    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GPtrArray) changes = kerf_changeset_list_below(images, "/");
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        g_autofree char *path = g_strdup_printf("%s/%u", draft, i);
        if (!kerf_copy_put(path, &change->after, error))
            return FALSE;
        g_string_append_c(g_string_append(names, change->path + strlen("/")), '\0');
    }
    return g_file_set_contents(index, names->str, (gssize)names->len, error) &&
           (rename(draft, finished) == 0 || kerf_fail_errno(error, "Cannot write %s", finished));
}

void
kerf_baseline_drop(const char *folder, const char *layer)
{
    g_autofree char *path = g_build_filename(folder, LAYERS, layer, NULL);
    if (*layer != '\0' && layer[strspn(layer, "0123456789")] == '\0')
        kerf_remove_tree(path);
}

GHashTable *
kerf_baseline_read(const char *folder, GError **error)
{
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *all = g_build_filename(folder, LAYERS, NULL);
    g_autoptr(GPtrArray) layers = kerf_sorted_names(all);
    for (guint i = 0; i < layers->len; i++) {
        g_autofree char *layer = g_build_filename(all, layers->pdata[i], NULL);
        g_autofree char *index = g_build_filename(layer, NAMES, NULL), *text = NULL;
        gsize length;
        if (!g_file_get_contents(index, &text, &length, error))
            return NULL;
        g_autoptr(GPtrArray) names = kerf_capture_records(&(GString){ .str = text, .len = length });
        for (guint n = 0; n < names->len; n++)
            g_hash_table_insert(copies, g_strdup(names->pdata[n]),
                                g_strdup_printf("%s/%u", layer, n));
    }
    return g_steal_pointer(&copies);
}
