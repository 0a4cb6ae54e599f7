/* stage_ignore.c: asks git what it ignores. libgit2 would save a process, but it reads some
 * negated patterns and some indexes otherwise than git does. */
#include "workspace/capture.h"
#include "workspace/stage_parts.h"

#include <string.h>

enum { BATCH_BYTES = 256 << 10, MAX_OUTPUT = 512 << 20 };

/* With the index, git would compare every path with every tracked file. */
static const char check_script[] = "printf '%s\\0' \"$@\" | git check-ignore -z --stdin --no-index";

/* git gives up at a path that leads through a link, as one does that the command made a folder. */
static gboolean
is_beyond_link(const KerfChangeset *changeset, const KerfChange *change)
{
    g_autofree char *folder = g_path_get_dirname(change->path);
    const KerfChange *parent = kerf_changeset_find(changeset, folder);
    return parent != NULL &&
           (parent->before.kind == KERF_KIND_LINK || is_beyond_link(changeset, parent));
}

/* A leading colon would mean something to git, and only a slash tells it of a folder to come. */
static char *
name_for_git(const char *folder, const KerfChange *change)
{
    gboolean new_folder =
        change->before.kind == KERF_KIND_NONE && change->after.kind == KERF_KIND_FOLDER;
    return g_strconcat(".", change->path + strlen(folder), new_folder ? "/" : "", NULL);
}

static KerfChange *
find_named(const Stage *stage, const char *folder, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    return kerf_changeset_find(stage->base.changes, path);
}

/* The changes that git's output names. NULL if git fails, as it does outside a repository. */
static GPtrArray *
named_by(const Stage *stage, const char *folder, const char *const *argv, int worst_code)
{
    KerfHelper helper = { argv, .cwd = folder, .limit = MAX_OUTPUT, .worst_code = worst_code };
    g_autoptr(GString) output =
        kerf_capture_helper(stage->workspace, &helper, stage->cancellable, NULL);
    if (output == NULL)
        return NULL;
    g_autoptr(GPtrArray) names = kerf_capture_records(output);
    GPtrArray *changes = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++) {
        KerfChange *change = find_named(stage, folder, names->pdata[i]);
        if (change != NULL)
            g_ptr_array_add(changes, change);
    }
    return changes;
}

/* Takes a batch of changes from `*next` on. */
static gboolean
add_matching(const Stage *stage, const char *folder, const GPtrArray *changes, guint *next,
             GHashTable *ignored)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", check_script, "sh", "./", NULL);
    for (gsize bytes = 0; *next < changes->len && bytes < BATCH_BYTES; (*next)++) {
        if (is_beyond_link(stage->base.changes, changes->pdata[*next]))
            continue;
        g_autofree char *name = name_for_git(folder, changes->pdata[*next]);
        g_strv_builder_add(words, name);
        bytes += strlen(name) + sizeof name;
    }
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autoptr(GPtrArray) matching = named_by(stage, folder, (const char *const *)argv, 1);
    for (guint i = 0; matching != NULL && i < matching->len; i++)
        g_hash_table_add(ignored, matching->pdata[i]);
    return matching != NULL;
}

GHashTable *
kerf_stage_ignored(Stage *stage, const char *folder, const GPtrArray *changes)
{
    GHashTable *ignored = g_hash_table_new(NULL, NULL);
    for (guint next = 0;
         next < changes->len && add_matching(stage, folder, changes, &next, ignored);)
        continue;
    if (g_hash_table_size(ignored) == 0)
        return ignored;

    /* No rule applies to a file that git tracks. */
    const char *const argv[] = { "git", "ls-files", "-z", "--recurse-submodules", NULL };
    g_autoptr(GPtrArray) tracked = named_by(stage, folder, argv, 0);
    if (tracked == NULL)
        g_hash_table_remove_all(ignored);
    for (guint i = 0; tracked != NULL && i < tracked->len; i++)
        g_hash_table_remove(ignored, tracked->pdata[i]);
    return ignored;
}
