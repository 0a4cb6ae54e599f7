#include "workspace/status.h"

#include "base/error.h"
#include "base/text.h"
#include "workspace/capture.h"

#include <string.h>

enum { MAX_OUTPUT = 32 << 20, MAX_NESTING = 8, CONFIG_NO_MATCH = 1 };

/* How many fields come before the path in each kind of porcelain v2 record. */
enum { FIELDS_OTHER = 1, FIELDS_CHANGED = 8, FIELDS_UNMERGED = 10 };

typedef struct {
    KerfWorkspace *workspace;
    GCancellable *cancellable;
    GStrv env;
    cJSON *files;
} Status;

static gboolean
is_confined(const Status *status)
{
    return status->workspace->sandbox->level != KERF_SANDBOX_NONE;
}

static GString *
run_git(const Status *status, const char *const *argv, int worst_code, GError **error)
{
    KerfHelper helper = { argv, (const char *const *)status->env, .limit = MAX_OUTPUT,
                          .worst_code = worst_code };
    return kerf_capture_helper(status->workspace, &helper, status->cancellable, error);
}

static void
set_variable(Status *status, const char *name, const char *value)
{
    status->env = g_environ_setenv(status->env, name, value, TRUE);
}

/* Through the environment, since -c cannot name a key that holds "=". */
static void
blank_settings(Status *status, const GPtrArray *keys)
{
    g_autoptr(GStrvBuilder) env = g_strv_builder_new();
    g_strv_builder_addv(env, (const char **)status->env);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *key = g_strdup_printf("GIT_CONFIG_KEY_%u=%s", i, (char *)keys->pdata[i]);
        g_autofree char *value = g_strdup_printf("GIT_CONFIG_VALUE_%u=", i);
        g_strv_builder_add_many(env, key, value, NULL);
    }
    g_strfreev(status->env);
    status->env = g_strv_builder_end(env);
    g_autofree char *count = g_strdup_printf("%u", keys->len);
    set_variable(status, "GIT_CONFIG_COUNT", count);
}

/* Status runs a file's filter to compare it. The user's own filters go too, as git-lfs runs
 * programs that the repository names. */
static gboolean
disarm_filters(Status *status, GError **error)
{
    const char *argv[] = {
        "git", "config", "-z", "--name-only", "--get-regexp", "^filter\\.", NULL
    };
    g_autoptr(GString) output = run_git(status, argv, CONFIG_NO_MATCH, error);
    if (output == NULL)
        return FALSE;
    if (output->len > MAX_OUTPUT)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE, "git's configuration has too many filters.");
    g_autoptr(GPtrArray) keys = kerf_capture_records(output);
    blank_settings(status, keys);
    return TRUE;
}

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

static GString *
run_status(const Status *status, const char *folder, GError **error)
{
    /* Unconfined, git may not enter submodules, whose filters are unknown. Looking for renames
     * could make a partial clone fetch. */
    g_autofree char *place = g_strconcat("./", folder, NULL);
    const char *argv[] = { "git",
                           "-C",
                           place,
                           "--no-optional-locks",
                           "-c",
                           "core.fsmonitor=",
                           "-c",
                           "core.hooksPath=/dev/null",
                           "status",
                           "--porcelain=v2",
                           "-z",
                           "--branch",
                           "--no-ahead-behind",
                           "--no-renames",
                           "--untracked-files=all",
                           "--ignored=matching",
                           is_confined(status) ? "--ignore-submodules=none"
                                               : "--ignore-submodules=dirty",
                           "--",
                           ".",
                           NULL };
    return run_git(status, argv, 0, error);
}

/* `folder` is "" or a submodule's path with its "/". git starts each path with `prefix`. */
static gboolean
add_changes(Status *status, const char *folder, const char *prefix, int depth, GError **error)
{
    g_autoptr(GString) output = run_status(status, folder, error);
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
        if (submodule && (record[7] == 'M' || record[8] == 'U') && is_confined(status) &&
            depth < MAX_NESTING)
            add_changes(status, path, "", depth + 1, NULL);
    }
    return TRUE;
}

static cJSON *
read_status(Status *status, GError **error)
{
    g_autoptr(GError) failure = NULL;
    const char *argv[] = { "git", "rev-parse", "--show-prefix", NULL };
    g_autoptr(GString) prefix = run_git(status, argv, 0, &failure);
    if (prefix == NULL && strstr(failure->message, "not a git repository (or any") == NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    if (prefix != NULL) {
        g_string_truncate(prefix, prefix->len - (prefix->len > 0));
        if ((!is_confined(status) && !disarm_filters(status, error)) ||
            !add_changes(status, "", prefix->str, 0, error))
            return NULL;
    }
    return kerf_json_object("repository", kerf_json_bool(prefix != NULL), "files",
                            g_steal_pointer(&status->files), NULL);
}

static Status
status_new(KerfWorkspace *workspace, GCancellable *cancellable)
{
    Status status = { workspace, cancellable, .files = cJSON_CreateArray() };
    set_variable(&status, "LC_ALL", "C");
    /* No transport is allowed, so a missing object starts no ssh or helper to fetch it. */
    set_variable(&status, "GIT_ALLOW_PROTOCOL", "");
    set_variable(&status, "GIT_NO_LAZY_FETCH", "1");
    return status;
}

static void
status_clear(Status *status)
{
    g_strfreev(status->env);
    cJSON_Delete(status->files);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Status, status_clear)

cJSON *
kerf_status_read(KerfWorkspace *workspace, GCancellable *cancellable, GError **error)
{
    g_auto(Status) status = status_new(workspace, cancellable);
    return read_status(&status, error);
}

GString *
kerf_status_porcelain(KerfWorkspace *workspace, GCancellable *cancellable, GError **error)
{
    g_auto(Status) status = status_new(workspace, cancellable);
    if (!is_confined(&status) && !disarm_filters(&status, error))
        return NULL;
    g_autoptr(GString) output = run_status(&status, "", error);
    if (output == NULL || output->len <= MAX_OUTPUT)
        return g_steal_pointer(&output);
    kerf_fail(error, KERF_ERROR_TOO_LARGE, "git status lists too many files.");
    return NULL;
}
