#include "sandbox/layout.h"

#include "sandbox/protocol.h"

#include <string.h>

struct KerfLayout {
    GTree *rules; /* path to KerfAccess; in this order a folder comes before what it holds */
};

static const char *const own_folders[] = { "/tmp", "/var/tmp", "/run", "/dev", "/proc", NULL };

static const char *const options[] = {
    [KERF_ACCESS_READ] = KERF_OPTION_READ,     [KERF_ACCESS_WRITE] = KERF_OPTION_WRITE,
    [KERF_ACCESS_HIDE] = KERF_OPTION_HIDE,     [KERF_ACCESS_WITHHOLD] = KERF_OPTION_WITHHOLD,
    [KERF_ACCESS_UNPLUG] = KERF_OPTION_UNPLUG, [KERF_ACCESS_OWN] = NULL,
};

static int
compare_paths(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

KerfLayout *
kerf_layout_new(void)
{
    KerfLayout *layout = g_new(KerfLayout, 1);
    layout->rules = g_tree_new_full(compare_paths, NULL, g_free, NULL);
    for (const char *const *folder = own_folders; *folder != NULL; folder++)
        kerf_layout_set(layout, *folder, KERF_ACCESS_OWN);
    return layout;
}

void
kerf_layout_free(KerfLayout *layout)
{
    g_tree_unref(layout->rules);
    g_free(layout);
}

/* Cuts `path` to its parent. Returns FALSE at the root. */
static gboolean
go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash == NULL || strcmp(path, "/") == 0)
        return FALSE;
    slash[slash == path] = '\0';
    return TRUE;
}

KerfAccess
kerf_layout_get(const KerfLayout *layout, const char *path)
{
    g_autofree char *folder = g_strdup(path);
    gpointer access = GINT_TO_POINTER(KERF_ACCESS_READ);
    while (!g_tree_lookup_extended(layout->rules, folder, NULL, &access) && go_up(folder))
        continue;
    return GPOINTER_TO_INT(access);
}

void
kerf_layout_set(KerfLayout *layout, const char *path, KerfAccess access)
{
    g_tree_insert(layout->rules, g_strdup(path), GINT_TO_POINTER(access));
}

void
kerf_layout_reveal(KerfLayout *layout, const char *path)
{
    if (kerf_layout_get(layout, path) == KERF_ACCESS_OWN && !g_strv_contains(own_folders, path))
        kerf_layout_set(layout, path, KERF_ACCESS_READ);
}

void
kerf_layout_narrow(KerfLayout *layout, const char *path, KerfAccess access)
{
    KerfAccess now = kerf_layout_get(layout, path);
    if (now == access || (now != KERF_ACCESS_READ && now != KERF_ACCESS_WRITE))
        return;
    kerf_layout_set(layout, path, access);
    g_autofree char *folder = g_strdup(path);
    while (go_up(folder) && kerf_layout_get(layout, folder) == KERF_ACCESS_WRITE)
        kerf_layout_set(layout, folder, KERF_ACCESS_WRITE);
}

void
kerf_layout_hide_own(KerfLayout *layout)
{
    for (const char *const *folder = own_folders; *folder != NULL; folder++) {
        if (kerf_layout_get(layout, *folder) == KERF_ACCESS_OWN)
            kerf_layout_set(layout, *folder, KERF_ACCESS_HIDE);
    }
}

void
kerf_layout_write(const KerfLayout *layout, GStrvBuilder *arguments)
{
    GTreeNode *rule = g_tree_node_first(layout->rules);
    for (; rule != NULL; rule = g_tree_node_next(rule)) {
        const char *option = options[GPOINTER_TO_INT(g_tree_node_value(rule))];
        if (option != NULL)
            g_strv_builder_add_many(arguments, option, g_tree_node_key(rule), NULL);
    }
}
