#include "sandbox/isolation.h"

#include "base/text.h"
#include "sandbox/secrets.h"

#include <stdlib.h>

static const char *const system_paths[] = {
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/etc/ld.so.cache",
    "/nix/store",
    "/home/linuxbrew/.linuxbrew",
};

static void
add_existing(GPtrArray *paths, const char *path)
{
    char *real = realpath(path, NULL);
    if (real != NULL)
        g_ptr_array_add(paths, real);
}

/* Sorted, so that a folder comes before what it holds. */
static GPtrArray *
private_paths(const char *const *folders)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) secrets = kerf_secret_paths();
    add_existing(paths, g_get_home_dir());
    for (; *folders != NULL; folders++)
        add_existing(paths, *folders);
    for (char **secret = secrets; *secret != NULL; secret++)
        add_existing(paths, *secret);
    g_ptr_array_sort(paths, kerf_text_compare);
    return paths;
}

KerfLayout *
kerf_isolation_layout(const char *program, const char *const *folders)
{
    g_autoptr(GPtrArray) hidden = private_paths(folders);
    g_autoptr(GPtrArray) shown = g_ptr_array_new_with_free_func(g_free);
    for (gsize i = 0; i < G_N_ELEMENTS(system_paths); i++)
        add_existing(shown, system_paths[i]);
    add_existing(shown, program);

    /* Beside ~/bin or a workspace's bin, `lib` is the user's own work. */
    g_autofree char *bin = g_path_get_dirname(program), *prefix = g_path_get_dirname(bin);
    g_autofree char *lib = g_build_filename(prefix, "lib", NULL), *real = realpath(lib, NULL);
    if (g_strcmp0(real, lib) == 0 &&
        !g_ptr_array_find_with_equal_func(hidden, prefix, g_str_equal, NULL))
        add_existing(shown, lib);

    KerfLayout *layout = kerf_layout_new();
    for (guint i = 0; i < shown->len; i++)
        kerf_layout_set(layout, shown->pdata[i], KERF_ACCESS_READ);
    for (guint i = 0; i < hidden->len; i++) {
        if (!g_str_equal(hidden->pdata[i], "/"))
            kerf_layout_narrow(layout, hidden->pdata[i], KERF_ACCESS_HIDE);
    }
    return layout;
}
