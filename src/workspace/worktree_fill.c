#include "workspace/worktree_fill.h"

#include "base/error.h"
#include "workspace/baseline.h"
#include "workspace/copy.h"
#include "workspace/git.h"
#include "workspace/plumbing.h"
#include "workspace/status.h"

enum { READ_NONE = -1 };

/* What tells the agent how to work here is often kept out of git. */
static gboolean
list_instructions(KerfPlumbing *git, const KerfLineage *lineage, GHashTable *names, GError **error)
{
    static const char *const files[] = { "AGENTS.md", "AGENTS.override.md", "CLAUDE.md" };
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "ls-files", "-z", "--full-name", "--others", "--ignored",
                            "--exclude-standard", "--", ".agents/agents", ".agents/plans", NULL);
    g_autoptr(GString) above = g_string_new(":(icase)");
    for (const char *slash = lineage->origin + strlen(lineage->origin_top); slash != NULL;
         slash = *slash != '\0' ? strchrnul(slash + 1, '/') : NULL) {
        for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
            g_autofree char *pathspec = g_strconcat(above->str, files[i], NULL);
            g_strv_builder_add(builder, pathspec);
        }
        g_string_append(above, "../");
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return kerf_plumbing_list(git, (const char *const *)words, names, error);
}

/* Of a secret that is in git anyway, the worktree gets what was committed. */
static gboolean
copy(const KerfWorktree *worktree, KerfCommit *commit, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(worktree->lineage.origin_top, name, NULL);
    g_autofree char *to = g_build_filename(worktree->lineage.top, name, NULL);
    g_auto(KerfImage) image = { 0 };
    if (!kerf_copy_take(from, READ_NONE, &image, error))
        return FALSE;
    if (image.kind == KERF_KIND_FILE && worktree->is_secret(from, worktree->data)) {
        kerf_image_clear(&image);
        if (!kerf_commit_read(commit, name, &image) || image.kind != KERF_KIND_FILE)
            return TRUE;
    }
    return kerf_copy_put(to, &image, error);
}

static gboolean
copy_all(const KerfWorktree *worktree, KerfCommit *commit, GHashTable *names,
         GCancellable *cancellable, GError **error)
{
    GHashTableIter next;
    g_hash_table_iter_init(&next, names);
    for (gpointer name; g_hash_table_iter_next(&next, &name, NULL);) {
        if (g_cancellable_is_cancelled(cancellable))
            return kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user.");
        if (!copy(worktree, commit, name, error))
            return FALSE;
    }
    return TRUE;
}

gboolean
kerf_worktree_fill(const KerfWorktree *worktree, GHashTable *unseen, GCancellable *cancellable,
                   GError **error)
{
    g_auto(KerfPlumbing) git = { worktree->origin, .cancellable = cancellable };
    g_autoptr(GHashTable) names = kerf_plumbing_new_names();
    g_autoptr(KerfCommit) commit =
        kerf_commit_open(worktree->lineage.origin_top, worktree->commit, error);
    const char *words[] = { "ls-files",           "-z", "--full-name", "--cached", "--others",
                            "--exclude-standard", "--", ":/",          NULL };
    return commit != NULL && kerf_plumbing_list(&git, words, names, error) &&
           list_instructions(&git, &worktree->lineage, unseen, error) &&
           copy_all(worktree, commit, names, cancellable, error) &&
           copy_all(worktree, commit, unseen, cancellable, error);
}

gboolean
kerf_worktree_mark_start(const KerfWorktree *worktree, GHashTable *unseen,
                         GCancellable *cancellable, GError **error)
{
    g_autofree char *head = NULL;
    if (!kerf_status_names(worktree->workspace, unseen, &head, cancellable, error))
        return FALSE;
    g_autoptr(KerfChangeset) images = kerf_changeset_new();
    GHashTableIter next;
    g_hash_table_iter_init(&next, unseen);
    for (gpointer name; g_hash_table_iter_next(&next, &name, NULL);) {
        g_autofree char *key = g_strconcat("/", name, NULL);
        g_autofree char *path = g_strconcat(worktree->lineage.top, key, NULL);
        KerfChange *change = kerf_changeset_add(images, key, &(KerfImage){ 0 });
        if (!kerf_copy_take(path, READ_NONE, &change->after, error))
            return FALSE;
    }
    return kerf_baseline_add(worktree->folder, KERF_BASELINE_START, images, error);
}
