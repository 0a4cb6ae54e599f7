#include "workspace/selection.h"

#include "base/error.h"

#include <string.h>

static KerfSelectedFile
file_of(const cJSON *diff, KerfDiffEntry entry, gboolean taken)
{
    gboolean edited = entry.before->kind == KERF_KIND_FILE && entry.after->kind == KERF_KIND_FILE;
    KerfSelectedFile file = { diff, entry, .own_taken = taken };
    file.n_hunks = edited ? cJSON_GetArraySize(kerf_json_get(diff, "hunks")) : 0;
    file.has_own_part =
        file.n_hunks == 0 || entry.source != NULL || entry.before->mode != entry.after->mode;
    file.hunks_taken = g_new(gboolean, file.n_hunks);
    for (int i = 0; i < file.n_hunks; i++)
        file.hunks_taken[i] = taken;
    return file;
}

static gboolean
take_part(KerfSelection *selection, const cJSON *part, GError **error)
{
    gint64 number = kerf_json_get_int(part, "file", -1), hunk = kerf_json_get_int(part, "hunk", -1);
    if (number >= 0 && number < selection->n_files) {
        KerfSelectedFile *file = &selection->files[number];
        if (kerf_json_get(part, "hunk") == NULL && file->has_own_part)
            return file->own_taken = TRUE;
        if (hunk >= 0 && hunk < file->n_hunks)
            return file->hunks_taken[hunk] = TRUE;
    }
    g_autofree char *printed = kerf_json_print(part);
    return kerf_fail(error, KERF_ERROR_INVALID,
                     "The answer takes %s, which is no part of the change.", printed);
}

KerfSelection *
kerf_selection_new(const KerfWorkspace *workspace, const KerfChangeset *changeset,
                   const cJSON *take, GError **error)
{
    if (take != NULL && !cJSON_IsArray(take)) {
        kerf_fail(error, KERF_ERROR_INVALID, "The answer's \"take\" is not a list.");
        return NULL;
    }
    g_autoptr(GArray) entries = kerf_diff_entries(changeset);
    g_autoptr(KerfSelection) selection = g_new(KerfSelection, 1);
    *selection = (KerfSelection){ workspace, changeset, kerf_diff_changeset(workspace, changeset),
                                  g_new(KerfSelectedFile, entries->len), 0 };
    KERF_JSON_FOREACH(diff, selection->diffs) {
        selection->files[selection->n_files] =
            file_of(diff, g_array_index(entries, KerfDiffEntry, selection->n_files), take == NULL);
        selection->n_files++;
    }
    KERF_JSON_FOREACH(part, take) {
        if (!take_part(selection, part, error))
            return NULL;
    }
    return g_steal_pointer(&selection);
}

void
kerf_selection_free(KerfSelection *selection)
{
    for (int i = 0; i < selection->n_files; i++)
        g_free(selection->files[i].hunks_taken);
    g_free(selection->files);
    cJSON_Delete(selection->diffs);
    g_free(selection);
}

typedef struct {
    const char *bytes;
    gsize size, at;
    gint64 line; /* that starts there, from 1 */
} Reader;

static Reader
reader_of(GBytes *bytes)
{
    Reader reader = { .line = 1 };
    reader.bytes = g_bytes_get_data(bytes, &reader.size);
    return reader;
}

/* Goes on to the start of `line`, adding what it passes to `out` if there is one. */
static void
advance(Reader *reader, gint64 line, GString *out)
{
    for (; reader->line < line && reader->at < reader->size; reader->line++) {
        const char *start = reader->bytes + reader->at;
        const char *newline = memchr(start, '\n', reader->size - reader->at);
        gsize length = newline != NULL ? (gsize)(newline + 1 - start) : reader->size - reader->at;
        if (out != NULL)
            g_string_append_len(out, start, length);
        reader->at += length;
    }
}

/* Hunks only say which lines to copy: their own text is a spelling, and not the bytes. */
static GBytes *
merge_hunks(const KerfSelectedFile *file)
{
    Reader old = reader_of(file->entry.before->bytes), new = reader_of(file->entry.after->bytes);
    GString *out = g_string_new(NULL);
    const gboolean *taken = file->hunks_taken;
    KERF_JSON_FOREACH(hunk, kerf_json_get(file->diff, "hunks")) {
        if (!*taken++)
            continue;
        int old_count, new_count;
        kerf_diff_count_lines(hunk, &old_count, &new_count);
        advance(&old, kerf_json_get_int(hunk, "old_start", 1), out);
        advance(&old, old.line + old_count, NULL);
        advance(&new, kerf_json_get_int(hunk, "new_start", 1), NULL);
        advance(&new, new.line + new_count, out);
    }
    advance(&old, G_MAXINT64, out);
    return g_string_free_to_bytes(out);
}

static gboolean
fail_entangled(const KerfSelection *selection, const KerfChange *change, GError **error)
{
    return kerf_fail(error, KERF_ERROR_INVALID,
                     "The user took some parts of this change and left others, but %s cannot be "
                     "both the %s that it is and the %s that it would become.",
                     kerf_workspace_relative(selection->workspace, change->path),
                     kerf_kind_name(change->before.kind), kerf_kind_name(change->after.kind));
}

static gboolean
apply_file(const KerfSelection *selection, const KerfSelectedFile *file, KerfChangeset *result,
           GError **error)
{
    const KerfDiffEntry *entry = &file->entry;
    KerfChange *target = kerf_changeset_find(result, entry->change->path);
    KerfChange *origin = entry->source ? kerf_changeset_find(result, entry->source->path) : target;
    if (file->own_taken) {
        if (entry->before->kind != origin->after.kind)
            return fail_entangled(selection, entry->change, error);
        kerf_image_clear(&origin->after);
        kerf_image_copy(&target->after, entry->after);
    }
    if (file->n_hunks > 0) {
        KerfImage *image = file->own_taken ? &target->after : &origin->after;
        kerf_image_set_bytes(image, merge_hunks(file));
    }
    if (target->moved_from == NULL && (file->own_taken || origin == target))
        target->moved_from = g_strdup(entry->change->moved_from);
    return TRUE;
}

/* `shown` has the changes that were parts. The others are folders, which exist if they hold
 * something. Bulk is left as it was, since it may have been made from what is left out. */
static gboolean
settle_folders(const KerfSelection *selection, const GPtrArray *changes, GHashTable *shown,
               KerfChangeset *result, GError **error)
{
    g_autoptr(GHashTable) occupied = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = changes->len; i-- > 0;) {
        const KerfChange *proposed = changes->pdata[i];
        KerfImage *after = &kerf_changeset_find(result, proposed->path)->after;
        gboolean needed = g_hash_table_contains(occupied, proposed->path);
        if (needed && after->kind == KERF_KIND_NONE)
            kerf_image_copy(after, proposed->after.kind == KERF_KIND_FOLDER ? &proposed->after
                                                                            : &proposed->before);
        else if (needed && after->kind != KERF_KIND_FOLDER)
            return fail_entangled(selection, proposed, error);
        else if (!needed && !proposed->bulk && !g_hash_table_contains(shown, proposed))
            kerf_image_clear(after);
        if (after->kind != KERF_KIND_NONE)
            g_hash_table_add(occupied, g_path_get_dirname(proposed->path));
    }
    return TRUE;
}

KerfChangeset *
kerf_selection_changeset(const KerfSelection *selection, GError **error)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(selection->changeset);
    g_autoptr(KerfChangeset) result = kerf_changeset_new();
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        kerf_changeset_add(result, change->path, &change->before)->bulk = change->bulk;
    }
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < selection->n_files; i++) {
        const KerfSelectedFile *file = &selection->files[i];
        g_hash_table_add(shown, (gpointer)file->entry.change);
        g_hash_table_add(shown, (gpointer)file->entry.source);
        if (!apply_file(selection, file, result, error))
            return NULL;
    }
    return settle_folders(selection, changes, shown, result, error) ? g_steal_pointer(&result)
                                                                    : NULL;
}
