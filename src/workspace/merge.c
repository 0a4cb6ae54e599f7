#include "workspace/merge.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "workspace/baseline.h"
#include "workspace/blend.h"
#include "workspace/content.h"
#include "workspace/copy.h"
#include "workspace/disk.h"
#include "workspace/folders.h"
#include "workspace/git.h"
#include "workspace/plumbing.h"
#include "workspace/status.h"

#include <sys/stat.h>

enum { LARGEST_READ = 8 << 20 };

/* "Ours" is the origin's side, and "theirs" the worktree's. */
typedef struct {
    KerfMerge *merge;
    const KerfWorktree *worktree;
    gboolean bold;
    GCancellable *cancellable;
    KerfCommit *commit;
    GHashTable *copies;        /* the baseline */
    GHashTable *ours, *theirs; /* the names that may differ from the commit */
    gint64 held;               /* bytes */
} Plan;

static void
clear_plan(Plan *plan)
{
    g_clear_pointer(&plan->commit, kerf_commit_free);
    g_clear_pointer(&plan->copies, g_hash_table_unref);
    g_hash_table_unref(plan->ours);
    g_hash_table_unref(plan->theirs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, clear_plan)

static gboolean
runs(const KerfImage *image)
{
    return image->kind == KERF_KIND_FILE && (image->mode & S_IXUSR) != 0;
}

/* As git sees it: of a mode only whether it may be run, and a folder as no file. */
static gboolean
same(const KerfImage *a, const KerfImage *b)
{
    KerfImage sides[] = { *a, *b };
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++) {
        sides[i].mode = runs(&sides[i]);
        if (sides[i].kind == KERF_KIND_FOLDER)
            sides[i].kind = KERF_KIND_NONE;
    }
    return kerf_content_same(&sides[0], &sides[1]);
}

static guint
mode_for(const KerfImage *base, const KerfImage *ours, const KerfImage *theirs)
{
    if (ours->kind != KERF_KIND_FILE || theirs->kind != KERF_KIND_FILE)
        return theirs->mode & ACCESSPERMS;
    if (runs(theirs) == runs(base) || runs(theirs) == runs(ours))
        return ours->mode;
    return runs(theirs) ? ours->mode | (ours->mode & 0444) >> 2 : ours->mode & ~0111;
}

static gboolean
is_untouched(const Plan *plan, const char *name, const char *path)
{
    struct stat status;
    return !g_hash_table_contains(plan->ours, name) && lstat(path, &status) == 0 &&
           status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 <
               plan->worktree->created;
}

/* The file that was copied is a better base than the commit's, which lacks what filters do. One
 * that cannot be known is of the kind "other", and so differs from both sides. */
static gboolean
read_base(const Plan *plan, const char *name, const char *our_path, KerfImage *base, GError **error)
{
    const char *copy = g_hash_table_lookup(plan->copies, name);
    if (copy != NULL)
        return kerf_copy_take(copy, LARGEST_READ, base, error);
    gboolean known = kerf_commit_read(plan->commit, name, base);
    if ((!known || base->kind == KERF_KIND_FILE) && is_untouched(plan, name, our_path) &&
        !plan->worktree->is_secret(our_path, plan->worktree->data))
        return kerf_copy_take(our_path, LARGEST_READ, base, error);
    if (!known)
        kerf_image_copy(base, &(KerfImage){ .kind = KERF_KIND_OTHER });
    return TRUE;
}

/* Sets `result` to the best that can be made of them, and returns whether they fit together. */
static gboolean
combine(const KerfImage *base, const KerfImage *ours, const KerfImage *theirs, KerfImage *result)
{
    kerf_image_copy(result, theirs);
    result->mode = mode_for(base, ours, theirs);
    if (same(base, ours))
        return TRUE;

    /* One side may have changed no more than the mode. */
    gboolean files = base->kind == KERF_KIND_FILE && ours->kind == KERF_KIND_FILE &&
                     theirs->kind == KERF_KIND_FILE;
    KerfImage as_ours = *base, as_theirs = *base;
    as_ours.mode = ours->mode;
    as_theirs.mode = theirs->mode;
    if (files && same(&as_ours, ours))
        return TRUE;
    if (files && same(&as_theirs, theirs)) {
        kerf_image_copy(result, ours);
        result->mode = mode_for(base, ours, theirs);
        return TRUE;
    }

    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    gboolean clean;
    GBytes *bytes = kerf_blend(
        base->kind == KERF_KIND_FILE ? base : &(KerfImage){ KERF_KIND_FILE, .bytes = nothing },
        ours, theirs, &clean);
    if (bytes != NULL)
        kerf_image_set_bytes(result, bytes);
    return clean;
}

static gboolean
is_repository(const char *path, const KerfImage *image)
{
    g_autofree char *marker = g_build_filename(path, ".git", NULL);
    return image->kind == KERF_KIND_FOLDER && g_file_test(marker, G_FILE_TEST_EXISTS);
}

static void
propose(Plan *plan, const KerfChange *own, const KerfImage *ours)
{
    g_auto(KerfImage) result = { 0 };
    if (!combine(&own->before, ours, &own->after, &result)) {
        g_ptr_array_add(plan->merge->conflicts, g_strdup(own->path));
        if (!plan->bold)
            return;
    }
    KerfChange *change = kerf_changeset_add(plan->merge->changeset, own->path, ours);
    if (!kerf_image_equal(ours, &result)) {
        g_clear_pointer(&change->before.file, g_free);
        kerf_image_copy(&change->after, &result);
    }
}

static gboolean
consider(Plan *plan, const char *name, GError **error)
{
    const KerfLineage *lineage = &plan->worktree->lineage;
    g_autofree char *our_path = g_build_filename(lineage->origin_top, name, NULL);
    g_autofree char *their_path = g_build_filename(lineage->top, name, NULL);
    g_auto(KerfImage) base = { 0 }, ours = { 0 }, theirs = { 0 };
    if (!kerf_copy_take(their_path, LARGEST_READ, &theirs, error) ||
        !read_base(plan, name, our_path, &base, error))
        return FALSE;
    if (is_repository(their_path, &theirs))
        g_ptr_array_add(plan->merge->stranded, g_strdup(our_path));
    if (theirs.kind == KERF_KIND_OTHER || same(&base, &theirs))
        return TRUE;
    if (!kerf_copy_take(our_path, LARGEST_READ, &ours, error))
        return FALSE;

    KerfChange *own = kerf_changeset_add(plan->merge->own, our_path, &base);
    kerf_image_copy(&own->after, &theirs);
    if (!same(&ours, &theirs))
        propose(plan, own, &ours);
    plan->held += (ours.bytes != NULL ? ours.size : 0) + (theirs.bytes != NULL ? theirs.size : 0);
    if (plan->held <= KERF_CHANGE_MAX_BYTES &&
        kerf_changeset_size(plan->merge->own) <= KERF_CHANGE_MAX_PATHS)
        return TRUE;
    return kerf_fail(error, KERF_ERROR_TOO_LARGE,
                     "One merge may cover at most %d files and %d MB. Is there build output that "
                     "git should ignore?",
                     KERF_CHANGE_MAX_PATHS, KERF_CHANGE_MAX_BYTES >> 20);
}

static gboolean
add_differing(Plan *plan, KerfWorkspace *workspace, GHashTable *names, GError **error)
{
    g_autofree char *head = NULL;
    return kerf_status_names(workspace, names, &head, plan->cancellable, error) &&
           kerf_commit_compare(plan->commit, head, names, error);
}

static void
drop_undone(const KerfWorktree *worktree)
{
    g_autoptr(cJSON) labels =
        worktree->origin->ops->labels(worktree->origin, worktree->session, NULL, NULL);
    KERF_JSON_FOREACH(label, labels)
        kerf_baseline_drop(worktree->folder, kerf_json_get_string(label, "of", ""));
}

/* kerf saves a plan without a file tool, and many repositories ignore .agents. */
static gboolean
add_saved_plans(Plan *plan, GError **error)
{
    g_auto(KerfPlumbing) git = { plan->worktree->workspace, .cancellable = plan->cancellable };
    const char *words[] = {
        "ls-files", "-z", "--full-name", "--others", "--", ".agents/plans", NULL
    };
    return kerf_plumbing_list(&git, words, plan->theirs, error);
}

static gboolean
gather(Plan *plan, const GPtrArray *written, GError **error)
{
    const KerfWorktree *worktree = plan->worktree;
    const char *top = worktree->lineage.top;
    drop_undone(worktree);
    if ((plan->commit = kerf_commit_open(worktree->lineage.origin_top, worktree->commit, error)) ==
            NULL ||
        (plan->copies = kerf_baseline_read(worktree->folder, error)) == NULL ||
        !add_differing(plan, worktree->workspace, plan->theirs, error) ||
        !add_saved_plans(plan, error))
        return FALSE;
    for (guint i = 0; i < written->len; i++) {
        const char *path = written->pdata[i];
        if (kerf_path_is_within(path, top) && !g_str_equal(path, top))
            g_hash_table_add(plan->theirs, g_strdup(path + strlen(top) + 1));
    }
    GHashTableIter next;
    g_hash_table_iter_init(&next, plan->copies);
    for (gpointer name; g_hash_table_iter_next(&next, &name, NULL);)
        g_hash_table_add(plan->theirs, g_strdup(name));
    return g_hash_table_size(plan->theirs) == 0 ||
           add_differing(plan, worktree->origin, plan->ours, error);
}

/* git knows only files, so a folder goes if the worktree no longer has it. */
static void
remove_folders_above(KerfChangeset *changeset, const KerfLineage *lineage, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *twin = kerf_lineage_carry(lineage, folder);
    g_auto(KerfImage) ours = { 0 }, theirs = { 0 };
    if (kerf_changeset_find(changeset, folder) != NULL || !kerf_disk_glance(twin, &theirs, NULL) ||
        theirs.kind == KERF_KIND_FOLDER || !kerf_disk_glance(folder, &ours, NULL) ||
        ours.kind != KERF_KIND_FOLDER)
        return;
    kerf_image_clear(&kerf_changeset_add(changeset, folder, &ours)->after);
    remove_folders_above(changeset, lineage, folder);
}

static void
finish(KerfMerge *merge, const KerfLineage *lineage)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(merge->changeset);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        if (change->after.kind == KERF_KIND_NONE)
            remove_folders_above(merge->changeset, lineage, change->path);
    }
    kerf_folders_mend(merge->changeset, merge->stranded);
    g_ptr_array_sort(merge->conflicts, kerf_text_compare);
    g_ptr_array_sort(merge->stranded, kerf_text_compare);
}

KerfMerge *
kerf_merge_new(const KerfWorktree *worktree, const GPtrArray *written, gboolean bold,
               GCancellable *cancellable, GError **error)
{
    g_autoptr(KerfMerge) merge = g_new(KerfMerge, 1);
    *merge = (KerfMerge){ kerf_changeset_new(), g_ptr_array_new_with_free_func(g_free),
                          g_ptr_array_new_with_free_func(g_free), kerf_changeset_new() };
    g_auto(Plan) plan = { merge,
                          worktree,
                          bold,
                          cancellable,
                          .ours = kerf_plumbing_new_names(),
                          .theirs = kerf_plumbing_new_names() };
    if (!gather(&plan, written, error))
        return NULL;
    GHashTableIter next;
    g_hash_table_iter_init(&next, plan.theirs);
    for (gpointer name; g_hash_table_iter_next(&next, &name, NULL);) {
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            (kerf_plumbing_is_sound(name) && !consider(&plan, name, error)))
            return NULL;
    }
    finish(merge, &worktree->lineage);
    return g_steal_pointer(&merge);
}

void
kerf_merge_free(KerfMerge *merge)
{
    kerf_changeset_free(merge->changeset);
    kerf_changeset_free(merge->own);
    g_ptr_array_unref(merge->conflicts);
    g_ptr_array_unref(merge->stranded);
    g_free(merge);
}

gboolean
kerf_merge_is_empty(const KerfMerge *merge)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(merge->changeset);
    return changes->len + merge->conflicts->len + merge->stranded->len == 0;
}

/* Sets `base` to the file's next baseline, and returns FALSE if that stays as it is. */
static gboolean
advance(const KerfMerge *merge, const KerfChange *own, GHashTable *edited, KerfImage *base)
{
    const KerfChange *change = kerf_changeset_find(merge->changeset, own->path);
    g_auto(KerfImage) now = { 0 };
    if (!kerf_copy_take(own->path, LARGEST_READ, &now, NULL))
        return FALSE;
    gboolean offered = change != NULL && !kerf_image_equal(&change->before, &change->after);
    if (same(&now, &own->after) ||
        (offered && (same(&now, &change->after) || g_hash_table_contains(edited, change)))) {
        kerf_image_copy(base, &own->after);
        return TRUE;
    }
    /* It moves by just the hunks that were taken. */
    return offered && !same(&now, &change->before) &&
           combine(&change->before, &own->before, &now, base);
}

gboolean
kerf_merge_settle(const KerfMerge *merge, const KerfWorktree *worktree, const char *turn,
                  GHashTable *edited, GError **error)
{
    g_autoptr(KerfChangeset) images = kerf_changeset_new();
    g_autoptr(GPtrArray) changes = kerf_changeset_list_below(merge->own, "/");
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *own = changes->pdata[i];
        g_auto(KerfImage) base = { 0 };
        if (advance(merge, own, edited, &base))
            kerf_changeset_add(images, own->path + strlen(worktree->lineage.origin_top), &base);
    }
    return kerf_baseline_add(worktree->folder, turn, images, error);
}
