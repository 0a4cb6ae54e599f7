#include "workspace/status.h"

#include "base/error.h"
#include "base/text.h"
#include "workspace/capture.h"
#include "workspace/plumbing.h"

#include <string.h>

enum { MAX_NESTING = 8 };

/* How many fields come before the path in each kind of porcelain v2 record. */
enum { FIELDS_OTHER = 1, FIELDS_CHANGED = 8, FIELDS_UNMERGED = 10 };

typedef struct {
    KerfPlumbing git;
    cJSON *files;
} Status;

const char *
kerf_status_path(const char *record)
{
    int fields = *record == '1' ? FIELDS_CHANGED : *record == 'u' ? FIELDS_UNMERGED : FIELDS_OTHER;
    for (; fields > 0 && record != NULL; fields--) {
        record = strchr(record, ' ');
        record = record != NULL ? record + 1 : NULL;
    }
    return *(record != NULL ? record : "") != '\0' ? record : NULL;
}

/* A changed entry starts "1 XY SCMU": its state in the index and on disk, then as a submodule. */
static const char *
status_of(const char *record)
{
    switch (*record) {
    case '?':
        return "untracked";
    case '!':
        return "ignored";
    case 'u':
        return "conflicted";
    case '1':
        return record[2] == 'D' || record[3] == 'D'   ? "deleted"
               : record[2] == 'A' || record[3] == 'A' ? "added"
                                                      : "modified";
    default:
        return NULL;
    }
}

/* `scope` is a pathspec. */
static GString *
run_status(KerfPlumbing *git, const char *folder, const char *scope, GError **error)
{
    /* Unconfined, git may not enter submodules, whose filters are unknown. Looking for renames
     * could make a partial clone fetch. */
    g_autofree char *place = g_strconcat("./", folder, NULL);
    const char *submodules =
        kerf_plumbing_is_confined(git) ? "--ignore-submodules=none" : "--ignore-submodules=dirty";
    const char *words[] = { "-C",
                            place,
                            "status",
                            "--porcelain=v2",
                            "-z",
                            "--branch",
                            "--no-ahead-behind",
                            "--no-renames",
                            "--untracked-files=all",
                            "--ignored=matching",
                            submodules,
                            "--",
                            scope,
                            NULL };
    return kerf_plumbing_disarm(git, error) ? kerf_plumbing_read(git, words, 0, error) : NULL;
}

/* `folder` is "" or a submodule's path with its "/". git starts each path with `prefix`. */
static gboolean
add_changes(Status *status, const char *folder, const char *prefix, int depth, GError **error)
{
    g_autoptr(GString) output = run_status(&status->git, folder, ".", error);
    if (output == NULL)
        return FALSE;
    g_autoptr(GPtrArray) records = kerf_capture_records(output);
    for (guint i = 0; i < records->len; i++) {
        const char *record = records->pdata[i], *name = kerf_status_path(record);
        const char *state = name != NULL ? status_of(record) : NULL;
        if (state == NULL || !g_str_has_prefix(name, prefix) || name[strlen(prefix)] == '\0')
            continue;
        gboolean submodule = *record == '1' && record[5] == 'S';
        g_autofree char *path =
            g_strconcat(folder, name + strlen(prefix), submodule ? "/" : "", NULL);
        g_autofree char *shown = kerf_text_visible(path, "");
        cJSON_AddItemToArray(status->files,
                             kerf_json_object("path", kerf_json_string(shown), "status",
                                              kerf_json_string(state), NULL));
        /* A submodule that cannot be read still has its own mark. */
        if (submodule && (record[7] == 'M' || record[8] == 'U') &&
            kerf_plumbing_is_confined(&status->git) && depth < MAX_NESTING)
            add_changes(status, path, "", depth + 1, NULL);
    }
    return TRUE;
}

static cJSON *
read_status(Status *status, GError **error)
{
    g_autoptr(GError) failure = NULL;
    const char *words[] = { "rev-parse", "--show-prefix", NULL };
    g_autoptr(GString) prefix = kerf_plumbing_read(&status->git, words, 0, &failure);
    if (prefix == NULL && strstr(failure->message, "not a git repository (or any") == NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    if (prefix != NULL) {
        g_string_truncate(prefix, prefix->len - (prefix->len > 0));
        if (!add_changes(status, "", prefix->str, 0, error))
            return NULL;
    }
    return kerf_json_object("repository", kerf_json_bool(prefix != NULL), "files",
                            g_steal_pointer(&status->files), NULL);
}

cJSON *
kerf_status_read(KerfWorkspace *workspace, GCancellable *cancellable, GError **error)
{
    Status status = { { workspace, .cancellable = cancellable }, cJSON_CreateArray() };
    cJSON *result = read_status(&status, error);
    kerf_plumbing_clear(&status.git);
    cJSON_Delete(status.files);
    return result;
}

static GString *
read_whole(KerfWorkspace *workspace, const char *scope, GCancellable *cancellable, GError **error)
{
    g_auto(KerfPlumbing) git = { workspace, .cancellable = cancellable };
    g_autoptr(GString) output = run_status(&git, "", scope, error);
    if (output == NULL || output->len <= KERF_PLUMBING_MAX_OUTPUT)
        return g_steal_pointer(&output);
    kerf_fail(error, KERF_ERROR_TOO_LARGE, "git status lists too many files.");
    return NULL;
}

GString *
kerf_status_porcelain(KerfWorkspace *workspace, GCancellable *cancellable, GError **error)
{
    return read_whole(workspace, ".", cancellable, error);
}

gboolean
kerf_status_names(KerfWorkspace *workspace, GHashTable *names, char **head,
                  GCancellable *cancellable, GError **error)
{
    g_autoptr(GString) output = read_whole(workspace, ":/", cancellable, error);
    if (output == NULL)
        return FALSE;
    g_autoptr(GPtrArray) records = kerf_capture_records(output);
    for (guint i = 0; i < records->len; i++) {
        const char *record = records->pdata[i], *name = kerf_status_path(record);
        if (*head == NULL)
            *head = g_strdup(kerf_status_head(record));
        if (*record != '#' && *record != '!' && name != NULL)
            g_hash_table_add(names, g_strndup(name, strlen(name) - g_str_has_suffix(name, "/")));
    }
    return TRUE;
}

const char *
kerf_status_head(const char *record)
{
    const char *const lead = "# branch.oid ";
    return g_str_has_prefix(record, lead) && !g_str_has_suffix(record, "(initial)")
               ? record + strlen(lead)
               : NULL;
}
