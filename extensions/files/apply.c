/* apply.c: the tool that makes one changeset of a patch. */
#include "base/error.h"
#include "base/text.h"
#include "disk.h"
#include "hunks.h"
#include "tools.h"

#include <string.h>

enum { MAX_SECTIONS = 500, MODE_RUN = 0111, MODE_READ = 0444 };

static const KerfParam params[] = {
    { "patch", KERF_PARAM_STRING, KERF_REQUIRED, NULL, FILES_NOT_EMPTY },
};

/* A file as the sections so far have left it. */
typedef struct {
    FilesStat *stat;
    GString *bytes; /* NULL if there is no file */
    gboolean stale; /* it has changes that the model has not seen */
} Draft;

typedef struct {
    KerfCall *call;
    GHashTable *drafts; /* by resolved path */
    cJSON *changes;
    GString *text;
} Job;

static void
draft_set(Draft *draft, GString *bytes)
{
    if (draft->bytes != NULL)
        g_string_free(draft->bytes, TRUE);
    draft->bytes = bytes;
}

static void
draft_free(gpointer data)
{
    Draft *draft = data;
    draft_set(draft, NULL);
    files_stat_free(draft->stat);
    g_free(draft);
}

/* Borrowed from the job. */
static Draft *
open_draft(Job *job, const char *path, GError **error)
{
    g_autoptr(FilesStat) stat = files_stat(job->call, path, TRUE, error);
    if (stat == NULL)
        return NULL;
    Draft *draft = g_hash_table_lookup(job->drafts, stat->resolved);
    if (draft != NULL)
        return draft;

    draft = g_new0(Draft, 1);
    draft->stat = g_steal_pointer(&stat);
    g_hash_table_insert(job->drafts, draft->stat->resolved, draft);
    if (draft->stat->kind == FILES_NONE)
        return draft;
    draft->bytes = files_load(job->call, draft->stat, error);
    if (draft->bytes == NULL)
        return NULL;
    g_autofree char *hash = files_hash(draft->bytes);
    draft->stale = files_is_stale(job->call, draft->stat->resolved, hash);
    return draft;
}

static gboolean
fail_missing(Job *job, const char *path, GError **error)
{
    g_autoptr(FilesStat) stat = files_find(job->call, path, TRUE, error);
    if (stat != NULL)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s is moved or deleted earlier in the patch.",
                  path);
    return FALSE;
}

static GString *
patched(const char *path, const Draft *draft, const FilesSection *section, GError **error)
{
    g_autoptr(GString) nothing = g_string_new(NULL);
    const GString *before = draft->bytes != NULL ? draft->bytes : nothing;
    if (section->hunks->len > 0 && !files_check_text(path, before->str, before->len, error))
        return NULL;
    GString *after = files_hunks_apply(before, section->hunks, error);
    if (after == NULL)
        g_prefix_error(error, "%s, ", path);
    return after;
}

/* Like git, a patch says only whether a file can be run. 0 leaves the mode to kerf. */
static guint
wanted_mode(const Draft *draft, const FilesSection *section)
{
    guint mode = draft->stat->mode;
    if (draft->stat->kind == FILES_NONE)
        return section->mode & MODE_RUN ? section->mode : 0;
    if (section->mode == 0 || !(section->mode & MODE_RUN) == !(mode & MODE_RUN))
        return 0;
    return section->mode & MODE_RUN ? mode | (mode & MODE_READ) >> 2 : mode & ~MODE_RUN;
}

static gboolean
plan_write(Job *job, const char *path, Draft *draft, const FilesSection *section, GError **error)
{
    g_autoptr(GString) after = patched(path, draft, section, error);
    if (after == NULL)
        return FALSE;
    if (after->len > FILES_MAX_SIZE)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s would grow past %d MiB.", path,
                         FILES_MAX_MEBIBYTES);
    guint mode = wanted_mode(draft, section);
    if (draft->bytes != NULL && g_string_equal(draft->bytes, after) && mode == 0)
        return TRUE;
    g_autofree char *expect = draft->bytes != NULL ? files_hash(draft->bytes) : g_strdup("");
    cJSON *change = files_change_write(path, after, expect);
    if (mode != 0)
        kerf_json_set(change, "mode", kerf_json_int(mode));
    cJSON_AddItemToArray(job->changes, change);
    draft_set(draft, g_steal_pointer(&after));
    return TRUE;
}

static gboolean
plan_add(Job *job, Draft *draft, const FilesSection *section, GError **error)
{
    if (draft->bytes != NULL)
        return kerf_fail(error, KERF_ERROR_CONFLICT,
                         "%s already exists. Update it, or delete it earlier in the patch.",
                         section->to);
    g_string_append_printf(job->text, "\nA %s", section->to);
    return plan_write(job, section->to, draft, section, error);
}

static gboolean
plan_delete(Job *job, Draft *draft, const FilesSection *section, GError **error)
{
    if (section->hunks->len == 0 && draft->stale)
        return files_fail_stale(section->from, error);
    g_autoptr(GString) left = patched(section->from, draft, section, error);
    if (left == NULL)
        return FALSE;
    if (section->hunks->len > 0 && left->len > kerf_text_bom_length(left->str, left->len))
        return kerf_fail(error, KERF_ERROR_CONFLICT,
                         "%s holds more than the patch removes. Read it, or use delete_file.",
                         section->from);

    g_autofree char *expect = files_hash(draft->bytes);
    cJSON_AddItemToArray(job->changes, files_change("delete", section->from, expect));
    draft_set(draft, NULL);
    draft->stale = FALSE;
    g_string_append_printf(job->text, "\nD %s", section->from);
    return TRUE;
}

static gboolean
plan_move(Job *job, Draft *source, const FilesSection *section, GError **error)
{
    Draft *target = open_draft(job, section->to, error);
    if (target == NULL)
        return FALSE;
    if (target->bytes != NULL)
        return kerf_fail(
            error, KERF_ERROR_CONFLICT,
            "%s already exists. Choose another name, or delete it earlier in the patch.",
            section->to);
    cJSON *change = files_change("move", section->from, NULL);
    kerf_json_set(change, "to", kerf_json_string(section->to));
    cJSON_AddItemToArray(job->changes, change);
    target->bytes = g_steal_pointer(&source->bytes);
    target->stale = source->stale;
    source->stale = FALSE;
    g_string_append_printf(job->text, "\nR %s -> %s", section->from, section->to);
    return TRUE;
}

/* Whether the section is "@@ -0,0", which some write for a new file without /dev/null. */
static gboolean
starts_from_nothing(const FilesSection *section)
{
    return section->to != NULL && section->hunks->len == 1 &&
           ((const FilesHunk *)section->hunks->pdata[0])->start == 0;
}

/* A draft is a link's target, but a move or a deletion would take the link itself. */
static gboolean
check_not_link(Job *job, const FilesSection *section, GError **error)
{
    if (section->from == NULL || g_strcmp0(section->from, section->to) == 0)
        return TRUE;
    g_autoptr(FilesStat) stat = files_stat(job->call, section->from, FALSE, error);
    if (stat != NULL && stat->kind == FILES_LINK)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s is a link. Use delete_file or move_file.",
                         section->from);
    return stat != NULL;
}

static gboolean
plan_section(Job *job, const FilesSection *section, GError **error)
{
    if (kerf_call_cancelled(job->call))
        return kerf_fail(error, KERF_ERROR_CANCELLED, "The patch was interrupted.");
    if (!check_not_link(job, section, error))
        return FALSE;
    Draft *draft = open_draft(job, section->from != NULL ? section->from : section->to, error);
    if (draft == NULL)
        return FALSE;
    if (section->from == NULL || (draft->bytes == NULL && starts_from_nothing(section)))
        return plan_add(job, draft, section, error);
    if (draft->bytes == NULL)
        return fail_missing(job, section->from, error);
    if (section->to == NULL)
        return plan_delete(job, draft, section, error);
    if (!plan_write(job, section->from, draft, section, error))
        return FALSE;
    if (strcmp(section->from, section->to) != 0)
        return plan_move(job, draft, section, error);
    g_string_append_printf(job->text, "\nM %s", section->to);
    return TRUE;
}

static gboolean
plan_patch(Job *job, const char *patch, GError **error)
{
    if (strlen(patch) > FILES_MAX_SIZE)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The patch is over %d MiB. Split it.",
                         FILES_MAX_MEBIBYTES);
    g_autoptr(GPtrArray) sections = files_patch_parse(patch, error);
    if (sections == NULL)
        return FALSE;
    if (sections->len > MAX_SECTIONS)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The patch has over %d files. Split it.",
                         MAX_SECTIONS);
    for (guint i = 0; i < sections->len; i++) {
        if (!plan_section(job, sections->pdata[i], error))
            return FALSE;
    }
    return kerf_json_first(job->changes) != NULL ||
           kerf_fail(
               error, KERF_ERROR_INVALID,
               "The patch changes nothing. Start removed lines with - and added ones with +.");
}

static void
remember(gpointer resolved, gpointer value, gpointer call)
{
    const Draft *draft = value;
    g_autofree char *hash = draft->bytes != NULL ? files_hash(draft->bytes) : NULL;
    if (!draft->stale)
        files_seen_set(call, resolved, hash);
}

static char *
patch_run(KerfCall *call, GError **error)
{
    g_autoptr(GHashTable) drafts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, draft_free);
    g_autoptr(cJSON) changes = cJSON_CreateArray();
    g_autoptr(GString) text = g_string_new("Applied the patch:");
    Job job = { call, drafts, changes, text };
    if (!plan_patch(&job, kerf_call_get_string(call, "patch", ""), error)) {
        g_prefix_error(error, "No file was changed. ");
        return NULL;
    }
    cJSON *files = files_propose(call, g_steal_pointer(&changes), error);
    if (files == NULL)
        return NULL;
    g_hash_table_foreach(drafts, remember, call);
    kerf_call_set_data(call, kerf_json_object("files", files, NULL));
    return g_strdup(text->str);
}

const KerfTool files_tool_patch = {
    .name = "apply_patch",
    .summary = "Add, change, move and delete several files at once, all or none. Takes a unified "
               "diff, whose line numbers may be rough, or this form:\n"
               "*** Begin Patch\n*** Update File: path\n*** Move to: new path (optional)\n"
               "@@ a line above the change (optional)\n context\n-old\n+new\n"
               "*** Add File: path\n+line\n*** Delete File: path\n*** End Patch",
    .effect = KERF_EFFECT_WRITE,
    .on_demand = TRUE,
    FILES_PARAMS(params),
    .run = patch_run,
};
