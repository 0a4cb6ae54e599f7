#include "workspace/git.h"

#include "base/error.h"
#include "sandbox/repository.h"

#include <git2.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(git_buf, git_buf_dispose)

static gpointer
start_libgit2(gpointer unused G_GNUC_UNUSED)
{
    git_libgit2_init();
    return NULL;
}

void
kerf_git_init(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start_libgit2, NULL);
}

static gboolean
fail_git(GError **error)
{
    const git_error *last = git_error_last();
    return kerf_fail(error, KERF_ERROR_FAILED, "Cannot read the git repository: %s.",
                     last != NULL ? last->message : "no reason given");
}

/* The nearest repository, which may be a submodule. The path's own folder may be gone. */
static git_repository *
open_around(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return open_around(folder, error);

    g_autoptr(git_repository) repository = NULL;
    int status = git_repository_open_ext(&repository, folder, 0, NULL);
    if (status != 0 && status != GIT_ENOTFOUND) {
        fail_git(error);
        return NULL;
    }
    const char *top = status == 0 ? git_repository_workdir(repository) : NULL;
    if (top != NULL && g_str_has_prefix(path, top))
        return g_steal_pointer(&repository);
    kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s is not in a git repository.", path);
    return NULL;
}

static gboolean
read_entry(git_repository *repository, const git_tree_entry *entry, const char *name,
           KerfImage *image, GError **error)
{
    g_autoptr(git_blob) blob = NULL;
    if (git_blob_lookup(&blob, repository, git_tree_entry_id(entry)) != 0)
        return fail_git(error);
    if (git_blob_rawsize(blob) > KERF_CHANGE_MAX_FILE)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s is over %d MB in HEAD.", name,
                         KERF_CHANGE_MAX_FILE >> 20);

    git_filemode_t mode = git_tree_entry_filemode(entry);
    if (mode == GIT_FILEMODE_LINK) {
        image->kind = KERF_KIND_LINK;
        image->bytes = g_bytes_new(git_blob_rawcontent(blob), git_blob_rawsize(blob));
        return TRUE;
    }

    /* Only libgit2's built-in filters run, such as line endings: never a program. */
    g_auto(git_buf) content = { 0 };
    git_blob_filter_options options = { .version = GIT_BLOB_FILTER_OPTIONS_VERSION };
    if (git_blob_filter(&content, blob, name, &options) != 0)
        return fail_git(error);
    *image =
        (KerfImage){ KERF_KIND_FILE, mode & 0777, .bytes = g_bytes_new(content.ptr, content.size) };
    return TRUE;
}

/* `tree` is NULL before the first commit. */
static gboolean
read_name(git_repository *repository, const git_object *tree, const char *name, KerfImage *image,
          GError **error)
{
    g_autoptr(git_tree_entry) entry = NULL;
    int status =
        tree != NULL ? git_tree_entry_bypath(&entry, (const git_tree *)tree, name) : GIT_ENOTFOUND;
    if (status != 0)
        return status == GIT_ENOTFOUND || fail_git(error);
    if (git_tree_entry_type(entry) != GIT_OBJECT_BLOB) {
        image->kind = KERF_KIND_FOLDER;
        return TRUE;
    }
    return read_entry(repository, entry, name, image, error);
}

/* Leaves `tree` NULL if `commit` is. */
static gboolean
find_tree(git_object **tree, git_repository *repository, const char *commit, GError **error)
{
    g_autofree char *revision = g_strconcat(commit, "^{tree}", NULL);
    return revision == NULL || git_revparse_single(tree, repository, revision) == 0 ||
           fail_git(error);
}

gboolean
kerf_git_committed(const char *path, KerfImage *image, GError **error)
{
    kerf_git_init();
    kerf_image_clear(image);
    g_autoptr(git_repository) repository = open_around(path, error);
    g_autoptr(git_object) tree = NULL;
    return repository != NULL &&
           find_tree(&tree, repository, git_repository_head_unborn(repository) == 1 ? NULL : "HEAD",
                     error) &&
           read_name(repository, tree, path + strlen(git_repository_workdir(repository)), image,
                     error);
}

gboolean
kerf_git_versioned(const char *path)
{
    kerf_git_init();
    g_autoptr(git_repository) repository = open_around(path, NULL);
    unsigned status = 0;
    return repository != NULL &&
           git_status_file(&status, repository,
                           path + strlen(git_repository_workdir(repository))) == 0 &&
           status != GIT_STATUS_IGNORED;
}

struct KerfCommit {
    git_repository *repository;
    git_object *tree;
};

KerfCommit *
kerf_commit_open(const char *top, const char *id, GError **error)
{
    kerf_git_init();
    g_autoptr(KerfCommit) commit = g_new0(KerfCommit, 1);
    gboolean opened = git_repository_open(&commit->repository, top) == 0 || fail_git(error);
    return opened && find_tree(&commit->tree, commit->repository, id, error)
               ? g_steal_pointer(&commit)
               : NULL;
}

void
kerf_commit_free(KerfCommit *commit)
{
    git_object_free(commit->tree);
    git_repository_free(commit->repository);
    g_free(commit);
}

gboolean
kerf_commit_read(KerfCommit *commit, const char *name, KerfImage *image)
{
    if (!read_name(commit->repository, commit->tree, name, image, NULL))
        return FALSE;
    /* What git holds of these is not what the file held. */
    const char *const attributes[] = { "filter", "working-tree-encoding" };
    for (gsize i = 0; image->kind == KERF_KIND_FILE && i < G_N_ELEMENTS(attributes); i++) {
        const char *value;
        if (git_attr_get(&value, commit->repository, 0, name, attributes[i]) != 0 ||
            git_attr_value(value) == GIT_ATTR_VALUE_STRING)
            return FALSE;
    }
    return TRUE;
}

static git_diff *
compare(KerfCommit *commit, const char *other, GError **error)
{
    g_autoptr(git_object) tree = NULL;
    git_diff *diff = NULL;
    git_diff_options options = { GIT_DIFF_OPTIONS_VERSION, .flags = GIT_DIFF_INCLUDE_TYPECHANGE };
    if (find_tree(&tree, commit->repository, other, error) &&
        git_diff_tree_to_tree(&diff, commit->repository, (git_tree *)commit->tree, (git_tree *)tree,
                              &options) != 0)
        fail_git(error);
    return diff;
}

gboolean
kerf_commit_compare(KerfCommit *commit, const char *other, GHashTable *names, GError **error)
{
    g_autoptr(git_diff) diff = compare(commit, other, error);
    for (gsize i = 0; diff != NULL && i < git_diff_num_deltas(diff); i++)
        g_hash_table_add(names, g_strdup(git_diff_get_delta(diff, i)->new_file.path));
    return diff != NULL;
}

/* Once `room` is used up, a file is known only by its size. */
static gboolean
read_raw(git_repository *repository, const git_diff_file *file, KerfImage *image, gint64 *room,
         GError **error)
{
    g_autoptr(git_blob) blob = NULL;
    if (file->mode == GIT_FILEMODE_UNREADABLE || file->mode == GIT_FILEMODE_COMMIT) {
        image->kind = file->mode == GIT_FILEMODE_COMMIT ? KERF_KIND_FOLDER : KERF_KIND_NONE;
        return TRUE;
    }
    if (git_blob_lookup(&blob, repository, &file->id) != 0)
        return fail_git(error);
    *image = (KerfImage){ file->mode == GIT_FILEMODE_LINK ? KERF_KIND_LINK : KERF_KIND_FILE,
                          file->mode & 0777, .size = (gint64)git_blob_rawsize(blob) };
    /* So that two such files of one size still differ. */
    memcpy(&image->modified, file->id.id, sizeof image->modified);
    if (image->kind == KERF_KIND_LINK || image->size <= MIN(*room, KERF_CHANGE_MAX_FILE)) {
        image->bytes = g_bytes_new(git_blob_rawcontent(blob), image->size);
        *room -= image->size;
    }
    return TRUE;
}

KerfChangeset *
kerf_commit_changes(KerfCommit *commit, const char *top, const char *other, GError **error)
{
    g_autoptr(git_diff) diff = compare(commit, other, error);
    g_autoptr(KerfChangeset) changes = diff != NULL ? kerf_changeset_new() : NULL;
    gint64 room = KERF_CHANGE_MAX_BYTES;
    for (gsize i = 0; diff != NULL && i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        g_autofree char *path = g_build_filename(top, delta->new_file.path, NULL);
        KerfChange *change = kerf_changeset_add(changes, path, &(KerfImage){ 0 });
        if (!read_raw(commit->repository, &delta->old_file, &change->before, &room, error) ||
            !read_raw(commit->repository, &delta->new_file, &change->after, &room, error))
            return NULL;
    }
    return g_steal_pointer(&changes);
}

static const struct {
    const char *file, *name;
} operations[] = {
    { "MERGE_HEAD", "A merge" },    { "CHERRY_PICK_HEAD", "A cherry-pick" },
    { "REVERT_HEAD", "A revert" },  { "rebase-merge", "A rebase" },
    { "rebase-apply", "A rebase" },
};

char *
kerf_git_commit_top(const char *root, GError **error)
{
    g_autoptr(KerfRepository) repository = kerf_repository_find(root);
    if (repository->own == NULL) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "This folder is not in a git repository.");
        return NULL;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(operations); i++) {
        g_autofree char *path = g_build_filename(repository->own, operations[i].file, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            kerf_fail(error, KERF_ERROR_CONFLICT,
                      "%s is in progress. Finish or abort it with git first.", operations[i].name);
            return NULL;
        }
    }
    return g_steal_pointer(&repository->top);
}

KerfChangeset *
kerf_git_compare(const char *root, const char *parent, const char *tree, GError **error)
{
    g_autoptr(KerfRepository) repository = kerf_repository_find(root);
    g_autoptr(KerfCommit) commit = kerf_commit_open(repository->top, parent, error);
    return commit != NULL ? kerf_commit_changes(commit, repository->top, tree, error) : NULL;
}
