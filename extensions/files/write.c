/* write.c: the tool that creates a file or replaces all of one. */
#include "base/error.h"
#include "disk.h"
#include "rewrite.h"
#include "tools.h"

static const KerfParam params[] = {
    { "path", KERF_PARAM_STRING, KERF_REQUIRED, NULL, FILES_NOT_EMPTY },
    { "content", KERF_PARAM_STRING, KERF_REQUIRED, NULL, NULL },
    { "overwrite", KERF_PARAM_BOOL, KERF_OPTIONAL, "Needed if the file exists", NULL },
    { "createDirectories", KERF_PARAM_BOOL, KERF_OPTIONAL, "Default true", NULL },
};

static gboolean
check_place(KerfCall *call, const FilesStat *stat, GError **error)
{
    if (g_str_has_suffix(stat->given, "/"))
        return kerf_fail(error, KERF_ERROR_INVALID, "%s names a folder. Give the path of a file.",
                         stat->given);
    if (stat->kind == FILES_FILE && !kerf_call_get_bool(call, "overwrite", FALSE))
        return kerf_fail(error, KERF_ERROR_CONFLICT,
                         "%s already exists. Change it with edit_file, or pass overwrite: true to "
                         "replace all of it.",
                         stat->given);
    if (kerf_call_get_bool(call, "createDirectories", TRUE))
        return TRUE;
    g_autofree char *folder = g_path_get_dirname(stat->given);
    g_autoptr(FilesStat) parent = files_stat(call, folder, TRUE, error);
    if (parent != NULL && parent->kind == FILES_NONE)
        return kerf_fail(error, KERF_ERROR_NOT_FOUND,
                         "The folder %s does not exist. Leave out createDirectories to make it.",
                         folder);
    return parent != NULL;
}

static char *
write_bytes(KerfCall *call, const FilesStat *stat, const GString *bytes, const char *expect,
            GError **error)
{
    if (bytes->len > FILES_MAX_SIZE) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE,
                  "The content is over %d MiB. Make such a file with run_command.",
                  FILES_MAX_MEBIBYTES);
        return NULL;
    }
    g_autoptr(cJSON) files =
        files_propose(call, files_change_write(stat->given, bytes, expect), error);
    if (files == NULL)
        return NULL;
    g_autofree char *hash = files_hash(bytes);
    files_seen_set(call, stat->resolved, hash);

    gboolean created = stat->kind == FILES_NONE;
    kerf_call_set_data(call, kerf_json_object("path", kerf_json_string(stat->given), "bytesWritten",
                                              kerf_json_int((gint64)bytes->len), "created",
                                              kerf_json_bool(created), NULL));
    if (kerf_json_first(files) == NULL)
        return g_strdup_printf("%s has this content already, so nothing changed.", stat->given);
    return g_strdup_printf("%s %s (%zu B).", created ? "Created" : "Replaced", stat->given,
                           bytes->len);
}

static char *
write_run(KerfCall *call, GError **error)
{
    const char *content = kerf_call_get_string(call, "content", "");
    g_autoptr(FilesStat) stat =
        files_stat(call, kerf_call_get_string(call, "path", ""), TRUE, error);
    if (stat == NULL || !check_place(call, stat, error))
        return NULL;
    if (stat->kind == FILES_NONE) {
        g_autoptr(GString) bytes = g_string_new(content);
        return write_bytes(call, stat, bytes, "", error);
    }

    g_autoptr(GString) before = files_load(call, stat, error);
    if (before == NULL)
        return NULL;
    g_autofree char *hash = files_hash(before);
    if (files_is_stale(call, stat->resolved, hash)) {
        files_fail_stale(stat->given, error);
        return NULL;
    }
    g_autoptr(GString) after = files_rewrite_whole(before, content);
    return write_bytes(call, stat, after, hash, error);
}

const KerfTool files_tool_write = {
    .name = "write_file",
    .summary = "Create a file, or replace all of one. To change part of a file, use edit_file.",
    .effect = KERF_EFFECT_WRITE,
    .subject = "path",
    FILES_PARAMS(params),
    .run = write_run,
};
