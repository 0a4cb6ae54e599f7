#include "workspace/leftovers.h"

#include "workspace/baseline.h"
#include "workspace/capture.h"
#include "workspace/plumbing.h"

char *
kerf_leftovers_commit(const KerfWorktree *worktree, GCancellable *cancellable)
{
    g_auto(KerfPlumbing) git = { worktree->workspace, .cancellable = cancellable };
    g_autofree char *start = g_strconcat("^", worktree->commit, NULL);
    const char *words[] = { "rev-list",   "-1",     "HEAD",      start, "--not",
                            "--branches", "--tags", "--remotes", "--",  NULL };
    return kerf_plumbing_ask(&git, words);
}

GPtrArray *
kerf_leftovers_files(const KerfWorktree *worktree, const KerfMerge *merge,
                     GCancellable *cancellable)
{
    g_auto(KerfPlumbing) git = { worktree->workspace, .cancellable = cancellable };
    g_autoptr(GHashTable) given = kerf_baseline_read(worktree->folder, NULL);
    const char *words[] = { "ls-files",    "-z",
                            "--full-name", "--others",
                            "--ignored",   "--exclude-standard",
                            "--directory", "--no-empty-directory",
                            "--",          ":/",
                            NULL };
    g_autoptr(GString) output = kerf_plumbing_read(&git, words, 0, NULL);
    g_autoptr(GPtrArray) names = output != NULL ? kerf_capture_records(output) : g_ptr_array_new();

    const char *top = worktree->lineage.origin_top;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_strconcat(top, "/", names->pdata[i], NULL);
        if (strstr(path + strlen(top), "/.agents/") == NULL &&
            (given == NULL || !g_hash_table_contains(given, names->pdata[i])) &&
            kerf_changeset_find(merge->own, path) == NULL)
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}
