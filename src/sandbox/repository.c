#include "sandbox/repository.h"

#include "base/file.h"
#include "base/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Each costs mounts in every command. */
enum { MAX_CONTROLS = 256, POINTER_MB = 1 };

static gboolean
has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static char *
find_top(const char *root)
{
    char *folder = g_strdup(root);
    while (!has(folder, ".git")) {
        g_autofree char *below = folder;
        if (strcmp(below, "/") == 0)
            return g_strdup(root);
        folder = g_path_get_dirname(below);
    }
    return folder;
}

/* The canonical form of the path that follows `label` on a line of a file in `folder`. */
static char *
read_pointer(const char *folder, const char *name, const char *label)
{
    g_autofree char *file = g_build_filename(folder, name, NULL);
    g_autofree char *text = kerf_file_read(file, POINTER_MB, NULL, NULL);
    char *value = text != NULL ? strstr(text, label) : NULL;
    if (value == NULL)
        return NULL;
    value += strlen(label);
    value[strcspn(value, "\r\n")] = '\0';
    g_autofree char *target = g_canonicalize_filename(value, folder);
    return realpath(target, NULL);
}

/* A .git file can name any folder. That folder is believed only if it points back. */
static char *
follow_git_file(const char *top, const char *git_file)
{
    g_autofree char *folder = read_pointer(top, ".git", "gitdir: ");
    if (folder == NULL || kerf_path_is_within(folder, top))
        return NULL;
    g_autofree char *submodule_top = read_pointer(folder, "config", "\tworktree = ");
    if (g_strcmp0(submodule_top, top) == 0)
        return g_steal_pointer(&folder);
    g_autofree char *worktree_file = read_pointer(folder, "gitdir", "");
    g_autofree char *worktrees = g_path_get_dirname(folder);
    if (g_strcmp0(worktree_file, git_file) == 0 && g_str_has_suffix(worktrees, "/worktrees"))
        return g_path_get_dirname(worktrees);
    return NULL;
}

static void add_controls(GPtrArray *controls, const char *folder);

/* A submodule's name may have slashes in it, so its folder can be at any depth. */
static void
add_controls_below(GPtrArray *controls, const char *parent, const char *name)
{
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    if (controls->len >= MAX_CONTROLS || g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
        return;
    if (has(folder, "HEAD")) {
        add_controls(controls, folder);
        return;
    }
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry; entries != NULL && (entry = g_dir_read_name(entries)) != NULL;)
        add_controls_below(controls, folder, entry);
}

static void
add_controls(GPtrArray *controls, const char *folder)
{
    static const char *const names[] = { "config", "hooks", "config.worktree", "commondir" };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        g_ptr_array_add(controls, g_build_filename(folder, names[i], NULL));
    add_controls_below(controls, folder, "modules");
}

KerfRepository *
kerf_repository_find(const char *root)
{
    KerfRepository *repository = g_new0(KerfRepository, 1);
    repository->top = find_top(root);
    repository->controls = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *dot_git = g_build_filename(repository->top, ".git", NULL);
    struct stat status;
    if (lstat(dot_git, &status) == 0 && S_ISDIR(status.st_mode)) {
        repository->store = g_strdup(dot_git);
        repository->own = g_strdup(dot_git);
    } else {
        g_ptr_array_add(repository->controls, g_strdup(dot_git));
        repository->store = follow_git_file(repository->top, dot_git);
        if (repository->store != NULL)
            repository->own = read_pointer(repository->top, ".git", "gitdir: ");
    }
    /* Of linked worktrees, only the workspace's own: there may be many, and each costs a mount. */
    if (repository->own != NULL && strcmp(repository->own, repository->store) != 0)
        add_controls(repository->controls, repository->own);
    if (repository->store != NULL)
        add_controls(repository->controls, repository->store);
    if (strcmp(repository->top, root) != 0)
        g_ptr_array_add(repository->controls, g_build_filename(root, ".git", NULL));
    return repository;
}

void
kerf_repository_free(KerfRepository *repository)
{
    g_free(repository->top);
    g_free(repository->store);
    g_free(repository->own);
    g_ptr_array_unref(repository->controls);
    g_free(repository);
}
