#include "permission/revision.h"

#include "base/error.h"
#include "base/text.h"
#include "workspace/selection.h"

#include <string.h>

/* Once a report is this long, it gives the numbers of a hunk's lines but not their text. */
enum { QUOTING_LIMIT = 24000 };

/* More files than this that share a verdict are counted, not named. */
enum { MOST_NAMED = 30 };

static char *
name_of(const KerfWorkspace *workspace, const KerfChange *change)
{
    const char *name = kerf_workspace_relative(workspace, change->path);
    return kerf_text_from_bytes(name, strlen(name));
}

/* The changes that write a file, by the path in their diffs. */
static GHashTable *
written_files(const KerfWorkspace *workspace, const KerfChangeset *changeset)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++) {
        KerfChange *change = changes->pdata[i];
        if (change->after.kind == KERF_KIND_FILE && change->after.bytes != NULL)
            g_hash_table_insert(files, name_of(workspace, change), change);
    }
    return files;
}

static KerfChange *
find_written(GHashTable *files, const char *path, GError **error)
{
    KerfChange *change = g_hash_table_lookup(files, path);
    if (change == NULL)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "The change writes no file \"%s\".", path);
    return change;
}

KerfChange *
kerf_revision_find(const KerfWorkspace *workspace, const KerfChangeset *changeset, const char *path,
                   GError **error)
{
    g_autoptr(GHashTable) files = written_files(workspace, changeset);
    return find_written(files, path, error);
}

static gboolean
amend_file(KerfChange *change, const cJSON *content, GError **error)
{
    const char *base64 = cJSON_IsString(content) ? content->valuestring : "?";
    gsize size;
    guchar *data = g_base64_decode(base64, &size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
    if (size > KERF_CHANGE_MAX_FILE)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "The amended %s is over %d MB.",
                         content->string, KERF_CHANGE_MAX_FILE >> 20);
    /* GLib skips what it cannot decode. */
    g_autofree char *again = g_base64_encode(data, size);
    if (!g_str_equal(again, base64))
        return kerf_fail(error, KERF_ERROR_INVALID, "The amended %s is not base64.",
                         content->string);
    kerf_image_set_bytes(&change->after, g_steal_pointer(&bytes));
    return TRUE;
}

KerfChangeset *
kerf_revision_amend(const KerfWorkspace *workspace, const KerfChangeset *proposed,
                    const cJSON *amend, GError **error)
{
    if (amend != NULL && !cJSON_IsObject(amend)) {
        kerf_fail(error, KERF_ERROR_INVALID, "\"amend\" is not an object.");
        return NULL;
    }
    g_autoptr(KerfChangeset) amended = kerf_changeset_copy(proposed);
    g_autoptr(GHashTable) files = written_files(workspace, amended);
    KERF_JSON_FOREACH(content, amend) {
        KerfChange *change = find_written(files, content->string, error);
        if (change == NULL || !amend_file(change, content, error))
            return NULL;
    }
    return g_steal_pointer(&amended);
}

static void
quote_hunk(GString *report, const cJSON *hunk)
{
    gsize start = report->len;
    kerf_diff_print_hunk(report, hunk);
    if (report->len > QUOTING_LIMIT) {
        g_string_truncate(report, start + strcspn(report->str + start, "\n"));
        g_string_append(report, " (too long to quote)\n");
    }
}

static void
report_amendments(GString *report, const KerfWorkspace *workspace, const KerfChangeset *proposed,
                  const KerfChangeset *amended)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(proposed);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        const KerfImage *theirs = &kerf_changeset_find(amended, change->path)->after;
        if (kerf_image_equal(&change->after, theirs))
            continue;
        g_autofree char *name = name_of(workspace, change);
        if (kerf_image_equal(&change->before, theirs)) {
            g_string_append_printf(report, "Left out: the change of %s\n", name);
            continue;
        }
        g_autoptr(cJSON) diff = kerf_diff_images(name, &change->after, theirs);
        const cJSON *hunks = kerf_json_get(diff, "hunks");
        g_string_append_printf(report, "The user edited your version of %s%s\n", name,
                               hunks != NULL ? " (- yours, + theirs):" : ".");
        KERF_JSON_FOREACH(hunk, hunks)
            quote_hunk(report, hunk);
    }
}

static const char *
verdict(gboolean taken)
{
    return taken ? "Applied" : "Left out";
}

static void
report_own_part(GString *report, const KerfSelectedFile *file)
{
    const char *path = kerf_json_get_string(file->diff, "path", "");
    g_string_append_printf(report, "%s: ", verdict(file->own_taken));
    if (file->entry.source != NULL)
        g_string_append_printf(report, "the move of %s to %s\n",
                               kerf_json_get_string(file->diff, "from", ""), path);
    else
        g_string_append_printf(report, "the %s of %s\n",
                               file->entry.before->kind == KERF_KIND_NONE  ? "creation"
                               : file->entry.after->kind == KERF_KIND_NONE ? "deletion"
                               : file->n_hunks > 0                         ? "new mode"
                                                                           : "change",
                               path);
}

static void
report_file(GString *report, const KerfSelectedFile *file)
{
    if (file->has_own_part)
        report_own_part(report, file);
    if (file->n_hunks == 0)
        return;
    gboolean stayed = file->entry.source != NULL && !file->own_taken;
    const char *path = kerf_json_get_string(file->diff, stayed ? "from" : "path", "");
    int taken = 0;
    for (int i = 0; i < file->n_hunks; i++)
        taken += file->hunks_taken[i];
    if (taken == 0 || taken == file->n_hunks) {
        g_string_append_printf(report, "%s: all edits to %s\n", verdict(taken > 0), path);
        return;
    }
    int number = 0;
    KERF_JSON_FOREACH(hunk, kerf_json_get(file->diff, "hunks")) {
        g_string_append_printf(report, "%s: hunk %d of %d in %s\n",
                               verdict(file->hunks_taken[number]), number + 1, file->n_hunks, path);
        quote_hunk(report, hunk);
        number++;
    }
}

static gboolean
is_wholly(const KerfSelectedFile *file, gboolean taken)
{
    for (int i = 0; i < file->n_hunks; i++) {
        if (file->hunks_taken[i] != taken)
            return FALSE;
    }
    return !file->has_own_part || file->own_taken == taken;
}

static void
report_files(GString *report, const KerfSelection *selection)
{
    int taken = 0, left = 0;
    for (int i = 0; i < selection->n_files; i++) {
        taken += is_wholly(&selection->files[i], TRUE);
        left += is_wholly(&selection->files[i], FALSE);
    }
    gboolean usual = taken > left, counted = MAX(taken, left) > MOST_NAMED;
    for (int i = 0; i < selection->n_files; i++) {
        if (!counted || !is_wholly(&selection->files[i], usual))
            report_file(report, &selection->files[i]);
    }
    if (counted)
        g_string_append_printf(report, "%s: the changes to %s %d files\n", verdict(usual),
                               MAX(taken, left) < selection->n_files ? "the other" : "all",
                               MAX(taken, left));
}

static char *
report_of(const KerfSelection *selection, const KerfChangeset *proposed, const char *reason)
{
    GString *report = g_string_new("The user revised this change, so what was written is not what "
                                   "you proposed. Keep to their choices, and read these files "
                                   "before you change them again.\n");
    if (*reason != '\0')
        g_string_append_printf(report, "The user said: %s\n", reason);
    report_amendments(report, selection->workspace, proposed, selection->changeset);
    report_files(report, selection);
    return g_string_free(g_string_truncate(report, report->len - 1), FALSE);
}

static gboolean
holds_bulk(const KerfChangeset *changeset, const KerfChange *folder)
{
    g_autoptr(GPtrArray) below = kerf_changeset_list_below(changeset, folder->path);
    for (guint i = 0; i < below->len; i++) {
        if (((const KerfChange *)below->pdata[i])->bulk)
            return TRUE;
    }
    return FALSE;
}

static gboolean
is_unrevised(const KerfChangeset *proposed, const KerfChangeset *revised)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(proposed);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        const KerfChange *twin = kerf_changeset_find(revised, change->path);
        if (change->bulk || (twin != NULL && kerf_image_equal(&change->after, &twin->after)))
            continue;
        /* A selection leaves bulk out, and so keeps the folder that holds it. */
        if (change->after.kind != KERF_KIND_NONE || !holds_bulk(proposed, change))
            return FALSE;
    }
    return TRUE;
}

gboolean
kerf_revision_read(KerfRevision *revision, const KerfWorkspace *workspace,
                   const KerfChangeset *proposed, const cJSON *answer, GError **error)
{
    const cJSON *amend = kerf_json_get(answer, "amend"), *take = kerf_json_get(answer, "take");
    if (amend == NULL && take == NULL)
        return TRUE;
    g_autoptr(KerfChangeset) amended = kerf_revision_amend(workspace, proposed, amend, error);
    g_autoptr(KerfSelection) selection =
        amended != NULL ? kerf_selection_new(workspace, amended, take, error) : NULL;
    g_autoptr(KerfChangeset) revised =
        selection != NULL ? kerf_selection_changeset(selection, error) : NULL;
    if (revised == NULL) {
        g_prefix_error(error, "Nothing was written. ");
        return FALSE;
    }
    if (!is_unrevised(proposed, revised)) {
        revision->changeset = g_steal_pointer(&revised);
        revision->report =
            report_of(selection, proposed, kerf_json_get_string(answer, "reason", ""));
    }
    return TRUE;
}

void
kerf_revision_clear(KerfRevision *revision)
{
    g_clear_pointer(&revision->changeset, kerf_changeset_free);
    g_clear_pointer(&revision->report, g_free);
}
