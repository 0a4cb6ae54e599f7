/* manage.c: the tools that take files whole: delete, move, make a folder, compare. */
#include "base/error.h"
#include "disk.h"
#include "tools.h"

static const KerfParam path_params[] = {
    { "path", KERF_PARAM_STRING, KERF_REQUIRED, NULL, FILES_NOT_EMPTY },
};

static const KerfParam move_params[] = {
    { "path", KERF_PARAM_STRING, KERF_REQUIRED, "The file or folder to move", FILES_NOT_EMPTY },
    { "to", KERF_PARAM_STRING, KERF_REQUIRED, "Its whole new path", FILES_NOT_EMPTY },
};

static const KerfParam diff_params[] = {
    { "path", KERF_PARAM_STRING, KERF_REQUIRED, NULL, FILES_NOT_EMPTY },
    { "against", KERF_PARAM_STRING, KERF_OPTIONAL, "Another file; default: git's HEAD",
      FILES_NOT_EMPTY },
};

static char *
delete_run(KerfCall *call, GError **error)
{
    const char *path = kerf_call_get_string(call, "path", "");
    g_autoptr(FilesStat) stat = files_find(call, path, FALSE, error);
    if (stat == NULL)
        return NULL;
    g_autofree char *seen = stat->kind == FILES_FILE ? files_seen_get(call, stat->resolved) : NULL;
    g_autoptr(cJSON) files = files_propose(call, files_change("delete", path, seen), error);
    if (files == NULL)
        return NULL;
    files_seen_set(call, stat->resolved, NULL);
    kerf_call_set_data(call, kerf_json_object("path", kerf_json_string(path), NULL));
    return g_strdup_printf("Deleted %s%s.", path,
                           stat->kind == FILES_FOLDER ? " and all that it held" : "");
}

static char *
move_run(KerfCall *call, GError **error)
{
    const char *path = kerf_call_get_string(call, "path", "");
    const char *to = kerf_call_get_string(call, "to", "");
    g_autoptr(FilesStat) source = files_find(call, path, FALSE, error);
    g_autoptr(FilesStat) target = source != NULL ? files_stat(call, to, FALSE, error) : NULL;
    if (target == NULL)
        return NULL;
    if (target->kind != FILES_NONE) {
        kerf_fail(error, KERF_ERROR_CONFLICT, "%s already exists. %s", to,
                  target->kind == FILES_FOLDER ? "Give the whole new path, ending in the name."
                                               : "Choose another name, or delete it first.");
        return NULL;
    }

    cJSON *change = files_change("move", path, NULL);
    kerf_json_set(change, "to", kerf_json_string(to));
    g_autoptr(cJSON) files = files_propose(call, change, error);
    if (files == NULL)
        return NULL;
    g_autofree char *seen = files_seen_get(call, source->resolved);
    files_seen_set(call, target->resolved, seen);
    files_seen_set(call, source->resolved, NULL);
    kerf_call_set_summary(call, "to %s", to);
    kerf_call_set_data(
        call, kerf_json_object("path", kerf_json_string(path), "to", kerf_json_string(to), NULL));
    return g_strdup_printf("Moved %s to %s.", path, to);
}

static char *
make_dir_run(KerfCall *call, GError **error)
{
    const char *path = kerf_call_get_string(call, "path", "");
    g_autoptr(FilesStat) stat = files_stat(call, path, TRUE, error);
    if (stat == NULL)
        return NULL;
    gboolean missing = stat->kind == FILES_NONE;
    if (!missing && stat->kind != FILES_FOLDER) {
        kerf_fail(error, KERF_ERROR_CONFLICT, "%s is a file. Choose another name.", path);
        return NULL;
    }
    if (missing) {
        g_autoptr(cJSON) files = files_propose(call, files_change("mkdir", path, NULL), error);
        if (files == NULL)
            return NULL;
    }
    kerf_call_set_summary(call, "%s", missing ? "created" : "exists");
    kerf_call_set_data(call, kerf_json_object("path", kerf_json_string(path), "created",
                                              kerf_json_bool(missing), NULL));
    return g_strdup_printf(missing ? "Created %s." : "%s already exists.", path);
}

static char *
diff_run(KerfCall *call, GError **error)
{
    cJSON *params =
        kerf_json_object("path", kerf_json_copy(kerf_call_get(call, "path")), "against",
                         kerf_json_string(kerf_call_get_string(call, "against", NULL)), NULL);
    g_autoptr(cJSON) diff = kerf_call_request(call, "fs.diff", params, error);
    if (diff == NULL)
        return NULL;
    gint64 added = kerf_json_get_int(diff, "added", 0);
    gint64 removed = kerf_json_get_int(diff, "removed", 0);
    kerf_call_set_summary(call, "+%" G_GINT64_FORMAT " -%" G_GINT64_FORMAT, added, removed);
    kerf_call_set_data(call, kerf_json_object("added", kerf_json_int(added), "removed",
                                              kerf_json_int(removed), NULL));
    const char *text = kerf_json_get_string(diff, "text", "");
    return kerf_call_spill(call, *text != '\0' ? text : "No differences.");
}

const KerfTool files_tool_delete = {
    .name = "delete_file",
    .summary = "Delete a file, or a folder with all it holds.",
    .effect = KERF_EFFECT_WRITE,
    .subject = "path",
    FILES_PARAMS(path_params),
    .run = delete_run,
};

const KerfTool files_tool_move = {
    .name = "move_file",
    .summary = "Move or rename a file or folder. Makes missing folders, and never overwrites.",
    .effect = KERF_EFFECT_WRITE,
    .on_demand = TRUE,
    .subject = "path",
    FILES_PARAMS(move_params),
    .run = move_run,
};

const KerfTool files_tool_make_dir = {
    .name = "make_dir",
    .summary = "Make a folder and its missing parents. write_file does so by itself.",
    .effect = KERF_EFFECT_WRITE,
    .on_demand = TRUE,
    .subject = "path",
    FILES_PARAMS(path_params),
    .run = make_dir_run,
};

const KerfTool files_tool_diff = {
    .name = "file_diff",
    .summary = "Show a unified diff of a file against git's HEAD or another file.",
    .effect = KERF_EFFECT_READ,
    .on_demand = TRUE,
    .subject = "path",
    FILES_PARAMS(diff_params),
    .run = diff_run,
};
