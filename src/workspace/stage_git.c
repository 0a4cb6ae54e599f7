/* stage_git.c: says in a few lines what a command did to git's own data. git reads that data on
 * the real disk and on the staged one, so every format that it knows will do. */
#include "base/chore.h"
#include "base/text.h"
#include "base/tree.h"
#include "sandbox/protocol.h"
#include "workspace/capture.h"
#include "workspace/disk.h"
#include "workspace/stage_parts.h"

#include <string.h>

enum { MAX_OUTPUT = 512 << 20, MOST_NAMED = 3, SHORT_ID = 7, SUBJECT_LENGTH = 72 };

/* Both print records of "VALUE<tab>NAME". A ref's value is an id and a subject, or a branch. */
static const char refs_script[] =
    "git for-each-ref --format='%(objectname) %(subject)%09%(refname:short)%00' | tr -d '\\n'\n"
    "head=$(git symbolic-ref -q --short HEAD || git log -1 --no-show-signature --format='%H %s')\n"
    "printf '%s\\tHEAD\\0' \"$head\"";
static const char index_script[] = "git -c core.fsmonitor=false ls-files -z -v --stage";

typedef enum { PART_OBEYED, PART_OBJECT, PART_REFS, PART_INDEX, PART_ROUTINE, N_PARTS } Part;

static const char *const patterns[N_PARTS] = {
    [PART_OBEYED] = ("/hooks(?!/[^/]*\\.sample$)(/|$)|/info(?!/(refs|packs|commit-graph.*)$)(/|$)|"
                     "/(config|config\\.worktree|commondir|git-rebase-todo)$"),
    [PART_OBJECT] = "/objects/([0-9a-f]{2}|pack|info)/|/lfs/objects/",
    [PART_REFS] = "^(.*?)/(HEAD$|packed-refs$|refs/|reftable/)",
    [PART_INDEX] = "^(.*)/(index|sharedindex\\.[0-9a-f]+)$",
    [PART_ROUTINE] = "/(logs/|(COMMIT_EDITMSG|ORIG_HEAD|AUTO_MERGE|description)$)|\\.sample$",
};

/* Returns what the pattern's first group matched, or NULL if it does not match. */
static char *
match(Part part, const char *text)
{
    static GRegex *compiled[N_PARTS];
    if (g_once_init_enter(&compiled[part]))
        g_once_init_leave(&compiled[part],
                          g_regex_new(patterns[part], G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL));
    g_autoptr(GMatchInfo) found = NULL;
    if (!g_regex_match(compiled[part], text, 0, &found))
        return NULL;
    char *group = g_match_info_fetch(found, 1);
    return group != NULL ? group : g_strdup("");
}

static gboolean
is_part(Part part, const char *text)
{
    g_autofree char *group = match(part, text);
    return group != NULL;
}

gboolean
kerf_stage_git_obeys(const char *name)
{
    return is_part(PART_OBEYED, name);
}

/* The values that a script prints for one git folder, by name, before and after. */
typedef struct {
    GString *output[2];
    GHashTable *values[2];
    GPtrArray *changed; /* names */
} Comparison;

static void
clear_comparison(Comparison *comparison)
{
    for (int side = 0; side < 2; side++) {
        if (comparison->output[side] != NULL)
            g_string_free(comparison->output[side], TRUE);
        g_hash_table_unref(comparison->values[side]);
    }
    g_ptr_array_unref(comparison->changed);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, clear_comparison)

/* A file in conflict is in the index several times, and its last record stands for it. */
static GHashTable *
read_values(const GString *output, gboolean name_has_tabs)
{
    GHashTable *values = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) records =
        output != NULL ? kerf_capture_records(output) : g_ptr_array_new();
    for (guint i = 0; i < records->len; i++) {
        char *value = records->pdata[i], *tab = (name_has_tabs ? strchr : strrchr)(value, '\t');
        if (tab != NULL && tab != value) {
            *tab = '\0';
            g_hash_table_insert(values, tab + 1, value);
        }
    }
    return values;
}

static void
make_mountable(const GPtrArray *layers)
{
    kerf_chores_wait(); /* The last command's overlay may still be mounted. */
    /* A volatile overlay leaves a mark that keeps it from being mounted again. */
    for (guint i = 1; i < layers->len; i += 2) {
        g_autofree char *used = g_build_filename(layers->pdata[i], KERF_LAYER_WORK, "work", NULL);
        kerf_remove_tree(used);
    }
}

static GString *
read_git(Stage *stage, const char *folder, const char *script, gboolean staged)
{
    const char *const argv[] = { "sh", "-c", script, NULL };
    g_autofree char *variable = g_strconcat("GIT_DIR=", folder, NULL);
    const char *const env[] = { variable, NULL };
    KerfHelper helper = { argv, env, "/", .limit = MAX_OUTPUT };
    if (staged) {
        make_mountable(stage->layers);
        helper.layers = (const char *const *)stage->layers->pdata;
    }
    return kerf_capture_helper(stage->workspace, &helper, stage->cancellable, NULL);
}

static char *
digest_of(const GString *output)
{
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)output->str, output->len);
}

GPtrArray *
kerf_stage_indexes(const KerfStage *stage)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(stage->changes);
    GPtrArray *indexes = g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++) {
        if (g_str_has_suffix(((KerfChange *)changes->pdata[i])->path, "/index"))
            g_ptr_array_add(indexes, changes->pdata[i]);
    }
    return indexes;
}

void
kerf_stage_freshen(KerfStage *base)
{
    Stage *stage = (Stage *)base;
    GHashTableIter next;
    g_hash_table_iter_init(&next, stage->listings);
    for (gpointer folder, digest; g_hash_table_iter_next(&next, &folder, &digest);) {
        g_autofree char *path = g_build_filename(folder, "index", NULL);
        KerfChange *change = kerf_changeset_find(base->changes, path);
        g_auto(KerfImage) now = { 0 };
        if (change == NULL || kerf_image_equal(&change->before, &change->after) ||
            !kerf_disk_glance(path, &now, NULL) || now.modified == change->before.modified)
            continue;
        g_autoptr(GString) listing = read_git(stage, folder, index_script, FALSE);
        g_autofree char *digest_now = listing != NULL ? digest_of(listing) : NULL;
        if (g_strcmp0(digest, digest_now) == 0)
            kerf_image_copy(&change->before, &now);
    }
}

static Comparison
compare(Stage *stage, const char *folder, const char *script)
{
    Comparison result = { { read_git(stage, folder, script, FALSE),
                            read_git(stage, folder, script, TRUE) },
                          .changed = g_ptr_array_new() };
    if (script == index_script && result.output[0] != NULL)
        g_hash_table_insert(stage->listings, g_strdup(folder), digest_of(result.output[0]));
    for (int side = 0; side < 2; side++)
        result.values[side] = read_values(result.output[side], script == index_script);
    for (int side = 0; side < 2; side++) {
        GHashTableIter next;
        g_hash_table_iter_init(&next, result.values[side]);
        for (gpointer name, value; g_hash_table_iter_next(&next, &name, &value);) {
            const char *other = g_hash_table_lookup(result.values[!side], name);
            if (other == NULL || (side == 0 && strcmp(other, value) != 0))
                g_ptr_array_add(result.changed, name);
        }
    }
    g_ptr_array_sort(result.changed, kerf_text_compare);
    return result;
}

/* Takes `line`. A worktree has the same refs as its repository, so it may be there already. */
static void
add_line(Stage *stage, GHashTable *said, const char *folder, char *line)
{
    g_autofree char *plain = line;
    g_autofree char *own = g_build_filename(stage->workspace->root, ".git", NULL);
    const char *name = kerf_workspace_relative(stage->workspace, folder != NULL ? folder : own);
    const char *module = strstr(name, "/modules/");
    gboolean named = module != NULL || (*name != '/' && !g_str_has_prefix(name, ".git"));
    g_autofree char *whole =
        named ? g_strconcat(module != NULL ? module + strlen("/modules/") : name, ": ", plain, NULL)
              : g_strdup(plain);
    if (g_hash_table_add(said, g_strdup(whole)))
        g_ptr_array_add(stage->base.git, kerf_text_from_bytes(whole, strlen(whole)));
}

static char *
describe_ref(const char *value, gboolean with_subject)
{
    const char *space = strchr(value, ' ');
    if (space == NULL)
        return g_strdup(value);
    g_autofree char *valid = g_utf8_make_valid(with_subject ? space : "", -1);
    g_autofree char *subject = kerf_text_headline(valid, SUBJECT_LENGTH);
    return g_strchomp(g_strdup_printf("%.*s %s", SHORT_ID, value, g_strstrip(subject)));
}

static void
sum_up_refs(Stage *stage, GHashTable *said, const char *folder)
{
    g_auto(Comparison) refs = compare(stage, folder, refs_script);
    for (guint i = 0; i < refs.changed->len; i++) {
        const char *name = refs.changed->pdata[i];
        const char *before = g_hash_table_lookup(refs.values[0], name);
        const char *after = g_hash_table_lookup(refs.values[1], name);
        g_autofree char *old = before != NULL ? describe_ref(before, after == NULL) : NULL;
        g_autofree char *new = after != NULL ? describe_ref(after, TRUE) : NULL;
        add_line(stage, said, folder,
                 old == NULL   ? g_strdup_printf("%s: new, at %s", name, new)
                 : new == NULL ? g_strdup_printf("%s: deleted, was at %s", name, old)
                               : g_strdup_printf("%s: %s → %s", name, old, new));
    }
}

char *
kerf_stage_list(const char *lead, const GPtrArray *names)
{
    GString *line = g_string_new(lead);
    for (guint i = 0; i < MIN(names->len, MOST_NAMED); i++)
        g_string_append_printf(line, "%s%s", i > 0 ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > MOST_NAMED)
        g_string_append_printf(line, " and %u more", names->len - MOST_NAMED);
    return g_string_free(line, FALSE);
}

/* Returns whether it changed by more than the times that git keeps in it. */
static gboolean
sum_up_index(Stage *stage, GHashTable *said, const char *folder)
{
    g_auto(Comparison) index = compare(stage, folder, index_script);
    if (index.changed->len > 0)
        add_line(stage, said, folder, kerf_stage_list("index: ", index.changed));
    else if (index.output[1] == NULL)
        add_line(stage, said, folder, g_strdup("index: deleted, or git cannot read it"));
    return index.changed->len > 0 || index.output[1] == NULL;
}

typedef struct {
    Stage *stage;
    GHashTable *said;
    GHashTable *compared;     /* git folders whose refs are summed up */
    GHashTable *indexes;      /* whether it really changed, by git folder */
    GPtrArray *index_changes; /* left until the refs have their lines */
    GPtrArray *others;
    GPtrArray *explained; /* named only if nothing else accounts for them */
    guint objects;
} Summary;

/* From its outermost git folder on, so that the folders above that match no pattern. */
static const char *
name_of(const Stage *stage, const KerfChange *change)
{
    for (guint i = 0; i < stage->layers->len; i += 2) {
        const char *folder = stage->layers->pdata[i];
        const char *name = change->path + strlen(folder);
        if (g_str_has_prefix(change->path, folder) && *name == '/')
            return strstr(name, "/.git/") != NULL ? strstr(name, "/.git/") + strlen("/.git") : name;
    }
    return change->path;
}

/* The git folder that the change is this part of, or NULL. */
static char *
folder_of(const Stage *stage, const KerfChange *change, Part part)
{
    const char *name = name_of(stage, change);
    g_autofree char *within = match(part, name);
    return within != NULL ? g_strndup(change->path, name - change->path + strlen(within)) : NULL;
}

static void
drop(KerfChange *change)
{
    kerf_image_copy(&change->after, &change->before);
}

static void
add_to_summary(Summary *summary, KerfChange *change)
{
    Stage *stage = summary->stage;
    const char *name = name_of(stage, change);
    g_autofree char *refs = folder_of(stage, change, PART_REFS);
    g_autofree char *index = folder_of(stage, change, PART_INDEX);
    if (is_part(PART_OBJECT, name)) {
        summary->objects += change->before.kind != KERF_KIND_NONE;
    } else if (is_part(PART_ROUTINE, name) || refs != NULL) {
        g_ptr_array_add(summary->explained, (gpointer)(name + 1));
        if (!is_part(PART_ROUTINE, name) && g_hash_table_add(summary->compared, g_strdup(refs)))
            sum_up_refs(stage, summary->said, refs);
    } else if (index != NULL) {
        g_ptr_array_add(summary->index_changes, change);
    } else {
        g_ptr_array_add(summary->others, (gpointer)(name + 1));
    }
}

static void
add_index_to_summary(gpointer change, gpointer data)
{
    Summary *summary = data;
    g_autofree char *index = folder_of(summary->stage, change, PART_INDEX);
    if (!g_hash_table_contains(summary->indexes, index))
        g_hash_table_insert(summary->indexes, g_strdup(index),
                            GINT_TO_POINTER(sum_up_index(summary->stage, summary->said, index)));
    /* Applied, it could clash with a refresh by the user's own git. */
    if (g_hash_table_lookup(summary->indexes, index) == NULL)
        drop(change);
}

static GHashTable *
new_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void
kerf_stage_sum_up_git(Stage *stage, const GPtrArray *changes)
{
    g_autoptr(GHashTable) said = new_table(), compared = new_table(), indexes = new_table();
    g_autoptr(GPtrArray) explained = g_ptr_array_new(), others = g_ptr_array_new();
    g_autoptr(GPtrArray) index_changes = g_ptr_array_new();
    Summary summary = { stage, said, compared, indexes, index_changes, others, explained, 0 };
    for (guint i = changes->len; i-- > 0;) {
        KerfChange *change = changes->pdata[i];
        KerfKind before = change->before.kind, after = change->after.kind;
        gboolean folder = (before == KERF_KIND_FOLDER || after == KERF_KIND_FOLDER) &&
                          (before == KERF_KIND_NONE || after == KERF_KIND_NONE);
        if (kerf_stage_is_touch(change))
            drop(change);
        else if (!folder)
            add_to_summary(&summary, change);
        else if (after == KERF_KIND_NONE)
            g_ptr_array_add(explained, (gpointer)(name_of(stage, change) + 1));
    }
    g_ptr_array_foreach(index_changes, add_index_to_summary, &summary);
    if (stage->base.git->len == 0)
        g_ptr_array_extend(others, explained, NULL, NULL);
    g_ptr_array_sort(others, kerf_text_compare);
    if (summary.objects > 0) {
        g_autofree char *count = kerf_text_count(summary.objects, "file", "files");
        add_line(stage, said, NULL, g_strdup_printf("objects: %s removed or rewritten", count));
    }
    if (others->len > 0)
        add_line(stage, said, NULL, kerf_stage_list("metadata: ", others));
}
