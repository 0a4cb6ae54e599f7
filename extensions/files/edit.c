/* edit.c: the tool that replaces pieces of a file. */
#include "base/error.h"
#include "base/text.h"
#include "disk.h"
#include "replace.h"
#include "tools.h"

static const KerfParam params[] = {
    { "path", KERF_PARAM_STRING, KERF_REQUIRED, NULL, FILES_NOT_EMPTY },
    { "edits", KERF_PARAM_ARRAY, KERF_REQUIRED, NULL,
      "{\"minItems\":1,\"maxItems\":100,\"items\":{\"type\":\"object\",\"properties\":{"
      "\"oldString\":{\"type\":\"string\"},"
      "\"newString\":{\"type\":\"string\"},"
      "\"replaceAll\":{\"type\":\"boolean\"},"
      "\"startLine\":{\"type\":\"integer\",\"description\":\"Picks the nearest of several "
      "matches\"}},"
      "\"required\":[\"oldString\",\"newString\"],\"additionalProperties\":false}}" },
};

/* Returns the number of replacements, or 0 with an error. Appends remarks to `notes`. */
static guint
apply_edits(KerfCall *call, const char *path, GString *bytes, GString *notes, GError **error)
{
    const cJSON *edits = kerf_call_get(call, "edits");
    guint number = 0, count = 0;
    KERF_JSON_FOREACH(item, edits) {
        FilesEdit edit = {
            .old = kerf_json_get_string(item, "oldString", ""),
            .new = kerf_json_get_string(item, "newString", ""),
            .all = kerf_json_get_bool(item, "replaceAll", FALSE),
            .near_line = kerf_json_get_int(item, "startLine", 0),
        };
        FilesReplaced replaced;
        number++;
        if (kerf_call_cancelled(call))
            return kerf_fail(error, KERF_ERROR_CANCELLED, "The edit was interrupted.");
        if (!files_replace(bytes, &edit, &replaced, error)) {
            if (cJSON_GetArraySize(edits) > 1)
                g_prefix_error(error, "Edit %u failed, so none was made to %s: ", number, path);
            else
                g_prefix_error(error, "%s: ", path);
            return 0;
        }
        count += replaced.count;
        if (replaced.liberty != NULL)
            g_string_append_printf(notes, "\nEdit %u matched at line %u only by overlooking %s.",
                                   number, replaced.line, replaced.liberty);
    }
    return count;
}

static char *
edit_run(KerfCall *call, GError **error)
{
    const char *path = kerf_call_get_string(call, "path", "");
    g_autoptr(FilesStat) stat = files_find(call, path, TRUE, error);
    g_autoptr(GString) bytes = stat != NULL ? files_load(call, stat, error) : NULL;
    if (bytes == NULL || !files_check_text(path, bytes->str, bytes->len, error))
        return NULL;

    g_autofree char *before = files_hash(bytes);
    g_autoptr(GString) notes = g_string_new(NULL);
    guint count = apply_edits(call, path, bytes, notes, error);
    if (count == 0)
        return NULL;
    g_autofree char *after = files_hash(bytes);
    if (g_str_equal(before, after)) {
        kerf_fail(error, KERF_ERROR_INVALID, "The edits undo each other, so they change nothing.");
        return NULL;
    }
    g_autoptr(cJSON) files = files_propose(call, files_change_write(path, bytes, before), error);
    if (files == NULL)
        return NULL;

    /* The model has still not seen the other change, so a later write_file must not pass. */
    if (files_is_stale(call, stat->resolved, before))
        g_string_append(notes, "\nThe file has other changes since you read it. They were kept.");
    else
        files_seen_set(call, stat->resolved, after);
    kerf_call_set_data(call, kerf_json_object("path", kerf_json_string(path), "replacements",
                                              kerf_json_int(count), NULL));
    g_autofree char *made = kerf_text_count(count, "replacement", "replacements");
    return g_strdup_printf("Edited %s: %s.%s", path, made, notes->str);
}

const KerfTool files_tool_edit = {
    .name = "edit_file",
    .summary = "Replace text in a file. Copy each oldString exactly, with just enough around it to "
               "match once. Edits apply in order, all or none.",
    .effect = KERF_EFFECT_WRITE,
    .subject = "path",
    FILES_PARAMS(params),
    .run = edit_run,
};
