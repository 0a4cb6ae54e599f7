#include "scope.h"

#include "base/error.h"
#include "base/sink.h"
#include "base/text.h"

#include <string.h>

enum { TIMEOUT_SECONDS = 30, MAX_COMPLAINT = 2000, EXIT_NO_MATCH = 1, EXIT_NOT_FOUND = 127 };

static const char *const skipped[] = { "node_modules", ".git",  "dist",    "coverage",
                                       ".cache",       ".next", ".output", NULL };

/* ripgrep runs unasked, so the gate is given its say through a service that does ask. */
static gboolean
pass_gate(KerfCall *call, const FilesStat *stat, gboolean allow_file, GError **error)
{
    if (stat->kind == FILES_FILE && allow_file)
        return files_stream(call, stat->given, kerf_sink_stop, NULL, error);
    if (stat->kind != FILES_FOLDER)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s is not a folder. Give a folder as path.",
                         stat->given);
    if (stat->inside && !stat->secret)
        return TRUE;
    g_autoptr(cJSON) entries = files_list(call, stat->given, error);
    return entries != NULL;
}

static char *
with_slash(const char *folder)
{
    return g_str_has_suffix(folder, "/") ? g_strdup(folder) : g_strconcat(folder, "/", NULL);
}

FilesScope *
files_scope_new(KerfCall *call, gboolean allow_file, GError **error)
{
    const char *path = kerf_call_get_string(call, "path", "");
    g_autoptr(FilesStat) stat = files_find(call, *path != '\0' ? path : ".", TRUE, error);
    if (stat == NULL || !pass_gate(call, stat, allow_file, error))
        return NULL;
    g_autoptr(FilesStat) git = files_stat(call, ".git", FALSE, NULL);
    g_autofree char *folder =
        stat->kind == FILES_FOLDER ? g_strdup(stat->resolved) : g_path_get_dirname(stat->resolved);

    FilesScope *scope = g_new0(FilesScope, 1);
    scope->call = call;
    scope->folder = strcmp(folder, ".") == 0 ? g_strdup("") : with_slash(folder);
    /* Inside, ripgrep starts in the folder: given a relative subfolder instead, version 13 misses
     * anchored rules in a .gitignore above it. */
    scope->prefix = g_strdup(stat->inside ? "./" : scope->folder);
    scope->in_repository = stat->inside && git != NULL && git->kind != FILES_NONE;
    scope->stat = g_steal_pointer(&stat);
    return scope;
}

void
files_scope_free(FilesScope *scope)
{
    files_stat_free(scope->stat);
    g_free(scope->prefix);
    g_free(scope->folder);
    g_free(scope);
}

gboolean
files_scope_skips(const char *name)
{
    return g_strv_contains(skipped, name);
}

static GStrv
ripgrep_argv(const FilesScope *scope, const char *const *options)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, "rg", "--no-config", "--no-messages", "--hidden", "--null", NULL);
    /* This also makes it obey a .gitignore above the repository, which git does not. */
    if (!scope->in_repository)
        g_strv_builder_add(argv, "--no-require-git");
    /* Only exclusions: a glob that includes would override .gitignore. A session's journal holds
     * every text that is searched for. */
    g_strv_builder_add_many(argv, "--glob=!.git", "--glob=!**/.agents/{sessions,cache}/", NULL);
    for (const char *const *folder = skipped; *folder != NULL; folder++) {
        g_autofree char *option = g_strdup_printf("--glob=!%s/", *folder);
        g_strv_builder_add(argv, option);
    }
    g_strv_builder_addv(argv, (const char **)options);
    g_autofree char *name = g_path_get_basename(scope->stat->resolved);
    g_autofree char *target =
        g_strconcat(scope->prefix, scope->stat->kind == FILES_FILE ? name : "", NULL);
    g_strv_builder_add_many(argv, "--", target, NULL);
    return g_strv_builder_end(argv);
}

typedef struct {
    FilesSplitter *splitter;
    GString *complaint;
} Output;

static int
on_output(int channel, const char *bytes, size_t length, void *data)
{
    Output *output = data;
    if (channel == KERF_CHANNEL_OUT)
        return files_splitter_feed(output->splitter, bytes, length);
    g_string_append_len(output->complaint, bytes,
                        MIN(length, MAX_COMPLAINT - output->complaint->len));
    return TRUE;
}

static gboolean
judge_exit(FilesScope *scope, gint64 code, const GString *complaint, GError **error)
{
    if (code <= EXIT_NO_MATCH)
        return TRUE;
    if (code == EXIT_NOT_FOUND)
        return kerf_fail(error, KERF_ERROR_FAILED,
                         "ripgrep (rg) is not installed. Tell the user, and meanwhile search with "
                         "run_command.");
    /* With --no-messages, it fails silently only over files that it cannot open. */
    scope->unreadable = code == 2 && complaint->len == 0;
    if (scope->unreadable)
        return TRUE;
    g_autofree char *text = kerf_text_from_bytes(complaint->str, complaint->len);
    return kerf_fail(error, code == 2 ? KERF_ERROR_INVALID : KERF_ERROR_FAILED,
                     "ripgrep failed with status %d: %s", (int)code, g_strstrip(text));
}

gboolean
files_scope_ripgrep(FilesScope *scope, const char *const *options, FilesSplitter *splitter,
                    GError **error)
{
    g_auto(GStrv) argv = ripgrep_argv(scope, options);
    g_autoptr(GString) complaint = g_string_new(NULL);
    Output output = { splitter, complaint };
    cJSON *params = kerf_json_object("argv", kerf_json_strv((const char *const *)argv),
                                     "timeout_ms", kerf_json_int(TIMEOUT_SECONDS * 1000), NULL);
    if (scope->stat->inside && *scope->folder != '\0')
        kerf_json_set(params, "cwd", kerf_json_string(scope->folder));
    g_autoptr(cJSON) result =
        kerf_call_stream(scope->call, "process.inspect", params, on_output, &output, error);
    if (result == NULL)
        return FALSE;
    const char *end = kerf_json_get_string(result, "end", "");
    if (strcmp(end, "cancelled") == 0)
        return kerf_fail(error, KERF_ERROR_CANCELLED, "The search was interrupted.");
    scope->timed_out = strcmp(end, "timed_out") == 0;
    return strcmp(end, "exited") != 0 ||
           judge_exit(scope, kerf_json_get_int(result, "exit_code", 0), complaint, error);
}

char *
files_scope_show(const FilesScope *scope, const char *relative)
{
    g_autofree char *path = g_strconcat(scope->folder, relative, NULL);
    return kerf_text_visible(path, "");
}

char *
files_scope_report(const FilesScope *scope, const GString *body, const char *if_empty,
                   const char *note)
{
    g_autofree char *shown = kerf_call_spill(scope->call, body->len > 0 ? body->str : if_empty);
    GString *text = g_string_new(shown);
    if (note != NULL)
        g_string_append_printf(text, "\n[%s]", note);
    if (scope->timed_out)
        g_string_append_printf(text, "\n[Stopped after %d seconds. Give a narrower path.]",
                               TIMEOUT_SECONDS);
    if (scope->unreadable)
        g_string_append(text, "\n[Some files or folders could not be read.]");
    return g_string_free(text, FALSE);
}
