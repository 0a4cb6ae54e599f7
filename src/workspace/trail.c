#include "workspace/trail.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "sandbox/repository.h"
#include "workspace/capture.h"
#include "workspace/content.h"
#include "workspace/disk.h"
#include "workspace/git.h"
#include "workspace/status.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { LARGEST_READ = 8 << 20, MOST_READ = 64 << 20, MOST_LOST = 100 };

/* One git status. Names are from the top of the working tree. */
typedef struct {
    char *head;
    GHashTable *dirty, *ignored;
} Survey;

struct KerfTrail {
    char *top;
    gint64 began; /* microseconds, by the clock that stamps files */
    Survey before;
    KerfChangeset *changes; /* the dirty files at first */
    gint64 readable;        /* bytes */
};

static void
clear_survey(Survey *survey)
{
    g_free(survey->head);
    g_hash_table_unref(survey->dirty);
    g_hash_table_unref(survey->ignored);
}

static void
free_trail(KerfTrail *trail)
{
    clear_survey(&trail->before);
    g_clear_pointer(&trail->changes, kerf_changeset_free);
    g_free(trail->top);
    g_free(trail);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, clear_survey)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfTrail, free_trail)

static Survey
new_survey(void)
{
    return (Survey){ NULL, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
}

static gboolean
take_survey(Survey *survey, KerfWorkspace *workspace, GCancellable *cancellable, GError **error)
{
    g_autoptr(GString) output = kerf_status_porcelain(workspace, cancellable, error);
    if (output == NULL)
        return FALSE;
    g_autoptr(GPtrArray) records = kerf_capture_records(output);
    for (guint i = 0; i < records->len; i++) {
        const char *record = records->pdata[i], *name = kerf_status_path(record);
        if (kerf_status_head(record) != NULL && survey->head == NULL)
            survey->head = g_strdup(kerf_status_head(record));
        /* What is in a repository of its own is as unknown as what is ignored. */
        else if (*record != '#' && name != NULL)
            g_hash_table_add(*record == '!' || g_str_has_suffix(name, "/") ? survey->ignored
                                                                           : survey->dirty,
                             g_strdup(name));
    }
    return TRUE;
}

/* Past the bounds, a file is known only by its stamp. */
static gboolean
look(KerfTrail *trail, const char *path, KerfImage *image)
{
    if (!kerf_disk_glance(path, image, NULL))
        return FALSE;
    g_auto(KerfImage) whole = { 0 };
    if (image->kind == KERF_KIND_FILE && image->size <= MIN(LARGEST_READ, trail->readable) &&
        kerf_disk_snapshot(path, &whole, NULL)) {
        trail->readable -= whole.size;
        kerf_image_copy(image, &whole);
    }
    return TRUE;
}

KerfTrail *
kerf_trail_begin(KerfWorkspace *workspace, GCancellable *cancellable, GError **error)
{
    g_autoptr(KerfRepository) repository = kerf_repository_find(workspace->root);
    g_autofree char *marker = g_build_filename(repository->top, ".git", NULL);
    if (!g_file_test(marker, G_FILE_TEST_EXISTS)) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "This is not a git repository.");
        return NULL;
    }
    g_autoptr(KerfTrail) trail = g_new(KerfTrail, 1);
    *trail =
        (KerfTrail){ g_strdup(repository->top), 0, new_survey(), kerf_changeset_new(), MOST_READ };
    if (!take_survey(&trail->before, workspace, cancellable, error))
        return NULL;
    if (g_hash_table_size(trail->before.dirty) > KERF_CHANGE_MAX_PATHS) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "Over %d files are neither committed nor ignored.",
                  KERF_CHANGE_MAX_PATHS);
        return NULL;
    }

    GHashTableIter names;
    g_hash_table_iter_init(&names, trail->before.dirty);
    for (gpointer name; g_hash_table_iter_next(&names, &name, NULL);) {
        g_autofree char *path = g_build_filename(trail->top, name, NULL);
        g_auto(KerfImage) image = { 0 };
        if (look(trail, path, &image))
            kerf_changeset_add(trail->changes, path, &image);
    }
    trail->began = kerf_disk_now();
    return g_steal_pointer(&trail);
}

/* The command may have changed the ignore rules, and then such a file would pass for a new one. */
static gboolean
was_unseen(const KerfTrail *trail, const char *name)
{
    for (const char *slash = name; (slash = strchr(slash, '/')) != NULL; slash++) {
        g_autofree char *folder = g_strndup(name, slash + 1 - name);
        if (g_hash_table_contains(trail->before.ignored, folder))
            return TRUE;
    }
    return g_hash_table_contains(trail->before.ignored, name);
}

/* git knows only whether a file may be run. */
static guint
guess_mode(const KerfWorkspace *workspace, const char *path, const KerfImage *committed)
{
    g_auto(KerfImage) now = { 0 };
    gboolean runs = committed->kind == KERF_KIND_FOLDER || (committed->mode & S_IXUSR) != 0;
    if (!kerf_disk_glance(path, &now, NULL) || now.kind != committed->kind)
        return (runs ? ACCESSPERMS : DEFFILEMODE) & ~workspace->umask;
    if (runs == ((now.mode & S_IXUSR) != 0))
        return now.mode;
    return runs ? now.mode | (now.mode & 0444) >> 2 : now.mode & ~0111;
}

/* Adds the files that were clean before, and are dirty now or differ in a new HEAD. */
static gboolean
add_committed(KerfTrail *trail, KerfWorkspace *workspace, GError **error)
{
    g_auto(Survey) after = new_survey();
    if (!take_survey(&after, workspace, NULL, error))
        return FALSE;
    g_autoptr(KerfCommit) commit = NULL; /* opened on need, since libgit2 is slow to start */
    if (g_strcmp0(trail->before.head, after.head) != 0 &&
        ((commit = kerf_commit_open(trail->top, trail->before.head, error)) == NULL ||
         !kerf_commit_compare(commit, after.head, after.dirty, error)))
        return FALSE;

    gint64 held = 0;
    GHashTableIter names;
    g_hash_table_iter_init(&names, after.dirty);
    for (gpointer name; g_hash_table_iter_next(&names, &name, NULL);) {
        g_autofree char *path = g_build_filename(trail->top, name, NULL);
        if (g_hash_table_contains(trail->before.dirty, name) || was_unseen(trail, name) ||
            !kerf_path_is_within(path, workspace->root))
            continue;
        if (commit == NULL &&
            (commit = kerf_commit_open(trail->top, trail->before.head, error)) == NULL)
            return FALSE;
        g_auto(KerfImage) image = { 0 };
        if (held > KERF_CHANGE_MAX_BYTES || !kerf_commit_read(commit, name, &image)) {
            kerf_image_clear(&image);
            image.kind = KERF_KIND_OTHER;
        } else if (image.kind == KERF_KIND_FILE || image.kind == KERF_KIND_FOLDER) {
            image.mode = guess_mode(workspace, path, &image);
        }
        held += kerf_image_size(&image);
        kerf_changeset_add(trail->changes, path, &image);
    }
    return TRUE;
}

/* STATX_CTIME, STATX_MTIME or STATX_BTIME in microseconds; 0 if it is not known. */
static gint64
time_of(const char *path, guint which)
{
    struct statx status;
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, which, &status) != 0 ||
        (status.stx_mask & which) == 0)
        return 0;
    struct statx_timestamp time = which == STATX_BTIME   ? status.stx_btime
                                  : which == STATX_MTIME ? status.stx_mtime
                                                         : status.stx_ctime;
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* git does not track folders. One that held a file was there; another is new if it was born since,
 * or if it has a new entry and yet is untouched, as after a rename. */
static void
add_folders(const KerfTrail *trail, const KerfWorkspace *workspace, KerfChangeset *result,
            const KerfChange *child)
{
    g_autofree char *path = g_path_get_dirname(child->path);
    if (strlen(path) <= strlen(workspace->root))
        return;
    gboolean was_there = child->before.kind != KERF_KIND_NONE;
    KerfChange *folder = kerf_changeset_find(result, path);
    if (folder != NULL && (!was_there || folder->before.kind == KERF_KIND_FOLDER))
        return;
    if (folder == NULL) {
        g_auto(KerfImage) now = { 0 };
        kerf_disk_glance(path, &now, NULL);
        folder = kerf_changeset_add(result, path, &now);
        if (!was_there && (time_of(path, STATX_BTIME) >= trail->began ||
                           time_of(path, STATX_MTIME) < trail->began))
            kerf_image_clear(&folder->before);
    }
    if (was_there && folder->before.kind != KERF_KIND_FOLDER) {
        KerfImage image = { .kind = KERF_KIND_FOLDER };
        image.mode = guess_mode(workspace, path, &image);
        kerf_image_copy(&folder->before, &image);
    }
    add_folders(trail, workspace, result, folder);
}

static void
add_lost(cJSON *label, const KerfWorkspace *workspace, const char *path)
{
    if (kerf_json_get(label, "lost") == NULL)
        kerf_json_set(label, "lost", cJSON_CreateArray());
    g_autofree char *name = kerf_text_visible(kerf_workspace_relative(workspace, path), "");
    if (cJSON_GetArraySize(kerf_json_get(label, "lost")) < MOST_LOST)
        cJSON_AddItemToArray(kerf_json_get(label, "lost"), kerf_json_string(name));
}

KerfChangeset *
kerf_trail_end(KerfWorkspace *workspace, KerfTrail *given, gint64 ended, cJSON *label)
{
    g_autoptr(KerfTrail) trail = given;
    g_autoptr(GError) error = NULL;
    kerf_json_set(
        label, "gap",
        add_committed(trail, workspace, &error)
            ? kerf_json_printf("A command ran direct, so what it did to ignored files, "
                               "%snested repositories and git's own data was not recorded.",
                               workspace->folders[1] != NULL ? "added folders, " : "")
            : kerf_json_printf("A command ran direct, and only its changes to files that "
                               "were not committed were recorded. %s",
                               error->message));

    trail->readable = MOST_READ;
    KerfChangeset *result = kerf_changeset_new();
    g_autoptr(GPtrArray) suspects = kerf_changeset_list_below(trail->changes, "/");
    for (guint i = 0; i < suspects->len; i++) {
        const KerfChange *suspect = suspects->pdata[i];
        const KerfImage *before = &suspect->before;
        g_auto(KerfImage) now = { 0 };
        /* The user may have saved a file since the command ended. */
        if (!kerf_disk_glance(suspect->path, &now, NULL) ||
            kerf_content_holds(suspect->path, &now, before) ||
            (now.kind != KERF_KIND_FOLDER && time_of(suspect->path, STATX_CTIME) > ended))
            continue;
        if (before->kind == KERF_KIND_OTHER ||
            (before->kind == KERF_KIND_FILE && before->bytes == NULL))
            add_lost(label, workspace, suspect->path);
        else if (look(trail, suspect->path, &now))
            kerf_image_copy(&kerf_changeset_add(result, suspect->path, before)->after, &now);
    }
    g_autoptr(GPtrArray) changes = kerf_changeset_list(result);
    for (guint i = 0; i < changes->len; i++)
        add_folders(trail, workspace, result, changes->pdata[i]);
    return result;
}
