#include "base/paths.h"

#include "base/error.h"
#include "base/text.h"

#include <dlfcn.h>
#include <string.h>

enum { LONGEST_PROFILE = 32 };

static char profile[LONGEST_PROFILE + 1] = KERF_DEFAULT_PROFILE;

static char *
user_path(const char *xdg_folder, const char *home_subfolder, const char *name)
{
    const char *home = g_getenv("KERF_HOME");
    if (home == NULL || *home == '\0')
        return g_build_filename(xdg_folder, "kerf", name, NULL);
    g_autofree char *absolute = g_canonicalize_filename(home, NULL);
    return g_build_filename(absolute, home_subfolder, name, NULL);
}

gboolean
kerf_path_use_profile(const char *name, GError **error)
{
    gsize length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
    if (!g_ascii_isalnum(*name) || name[length] != '\0' || length > LONGEST_PROFILE)
        return kerf_fail(error, KERF_ERROR_INVALID,
                         "\"%s\" cannot name a profile. Start with a letter or digit, and use up "
                         "to %d of those, - and _.",
                         name, LONGEST_PROFILE);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_strlcpy(profile, lower, sizeof profile);
    return TRUE;
}

const char *
kerf_path_profile(void)
{
    return profile;
}

gboolean
kerf_path_has_profile(void)
{
    return strcmp(profile, KERF_DEFAULT_PROFILE) != 0;
}

char *
kerf_path_in_profile(const char *folder, const char *name)
{
    return kerf_path_has_profile()
               ? g_build_filename(folder, KERF_PROFILES_FOLDER, profile, name, NULL)
               : g_build_filename(folder, name, NULL);
}

char *
kerf_path_config_root(void)
{
    return user_path(g_get_user_config_dir(), "", NULL);
}

char *
kerf_path_state_root(void)
{
    return user_path(g_get_user_state_dir(), "state", NULL);
}

char *
kerf_path_config(const char *name)
{
    g_autofree char *root = kerf_path_config_root();
    return kerf_path_in_profile(root, name);
}

char *
kerf_path_state(const char *name)
{
    g_autofree char *root = kerf_path_state_root();
    return kerf_path_in_profile(root, name);
}

char *
kerf_path_cache(const char *name)
{
    return user_path(g_get_user_cache_dir(), "cache", name);
}

char *
kerf_path_bundled(const char *name)
{
    static const char inside_this_library = 0;
    Dl_info library;
    dladdr(&inside_this_library, &library);
    g_autofree char *folder = g_path_get_dirname(library.dli_fname);
    return g_canonicalize_filename(name != NULL ? name : ".", folder);
}

char *
kerf_path_workspace_key(const char *root)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, root, -1);
    return g_strndup(hash, 16);
}

gboolean
kerf_path_is_within(const char *path, const char *folder)
{
    gsize length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

char *
kerf_path_abbreviate(const char *path)
{
    return kerf_path_abbreviate_for(g_get_home_dir(), path);
}

char *
kerf_path_abbreviate_for(const char *home, const char *path)
{
    if (strlen(home) > 1 && kerf_path_is_within(path, home))
        return g_strconcat("~", path + strlen(home), NULL);
    return g_strdup(path);
}

char *
kerf_path_expand(const char *path)
{
    return kerf_path_expand_for(g_get_home_dir(), path);
}

char *
kerf_path_expand_for(const char *home, const char *path)
{
    gboolean at_home = path[0] == '~' && (path[1] == '/' || path[1] == '\0');
    return g_strconcat(at_home ? home : "", path + at_home, NULL);
}

GPtrArray *
kerf_sorted_names(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, kerf_text_compare);
    return names;
}
