/* The host lists the files and judges each, but they are read here: fs.read serves one thread, and
 * would tell the agent that the model has opened every one of them. Those of a remote workspace
 * are gathered, a batch at a time. */
#include "sources.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/json.h"
#include "base/sink.h"
#include "syntax/catalog.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LIST_SECONDS = 30, EXIT_UNREADABLE = 2, EXIT_NOT_FOUND = 127, CHECK_MILLISECONDS = 20 };
enum { BATCH_BYTES = 16 << 20 };

static void
source_free(gpointer data)
{
    SyntaxSource *source = data;
    if (source == NULL)
        return;
    g_free(source->path);
    g_free(source->absolute);
    g_free(source);
}

/* The file must still be where it was judged, and not behind a link that has appeared since. */
static int
open_source(const SyntaxSource *source, struct stat *status, GError **error)
{
    g_auto(KerfFd) fd = open(source->absolute, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (fd < 0 || fstat(fd, status) != 0) {
        kerf_fail_errno(error, "It cannot be read");
        return -1;
    }
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autofree char *opened = g_file_read_link(link, NULL);
    if (S_ISREG(status->st_mode) && g_strcmp0(opened, source->absolute) == 0)
        return g_steal_fd(&fd);
    kerf_fail(error, KERF_ERROR_CONFLICT, "It was replaced meanwhile.");
    return -1;
}

GString *
syntax_source_read(const SyntaxSource *source, GError **error)
{
    if (source->remote)
        return kerf_gathered_bytes(source->gathered, error);
    struct stat status;
    g_auto(KerfFd) fd = open_source(source, &status, error);
    if (fd < 0)
        return NULL;
    if (status.st_size > SYNTAX_MAX_SOURCE_BYTES) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE, "It is over %d MB.", SYNTAX_MAX_SOURCE_BYTES >> 20);
        return NULL;
    }
    g_autoptr(GString) text = g_string_sized_new(status.st_size);
    gssize count = read(fd, text->str, status.st_size);
    if (count < 0) {
        kerf_fail_errno(error, "It cannot be read");
        return NULL;
    }
    return g_string_set_size(g_steal_pointer(&text), count);
}

typedef struct {
    const GPtrArray *sources;
    SyntaxSourceFunc func;
    gpointer data;
    gint next;
    guint end;
    gint cancelled;
    GAsyncQueue *ended; /* gets an item from each thread */
} Work;

static gpointer
work_on(gpointer data)
{
    Work *work = data;
    while (!g_atomic_int_get(&work->cancelled)) {
        guint index = g_atomic_int_add(&work->next, 1);
        if (index >= work->end)
            break;
        work->func(work->sources->pdata[index], index, &work->cancelled, work->data);
    }
    g_async_queue_push(work->ended, work);
    return NULL;
}

static gboolean
share_out(KerfCall *call, Work work, GError **error)
{
    g_autoptr(GAsyncQueue) ended = work.ended = g_async_queue_new();
    guint count = MIN(g_get_num_processors(), work.end - work.next);
    g_autofree GThread **threads = g_new(GThread *, count);
    for (guint i = 0; i < count; i++)
        threads[i] = g_thread_new("syntax", work_on, &work);
    for (guint running = count; running > 0;) {
        running -=
            g_async_queue_timeout_pop(ended, CHECK_MILLISECONDS * G_TIME_SPAN_MILLISECOND) != NULL;
        if (kerf_call_cancelled(call))
            g_atomic_int_set(&work.cancelled, TRUE);
    }
    for (guint i = 0; i < count; i++)
        g_thread_join(threads[i]);
    return !work.cancelled || kerf_fail(error, KERF_ERROR_CANCELLED, "It was interrupted.");
}

/* Sets `gathered` in those from `from` to before `to`, which borrow from the result. */
static cJSON *
gather(KerfCall *call, const GPtrArray *sources, guint from, guint to, gint64 most_bytes,
       GError **error)
{
    g_autofree const char **paths = g_new0(const char *, to - from + 1);
    for (guint i = from; i < to; i++)
        paths[i - from] = ((SyntaxSource *)sources->pdata[i])->path;
    cJSON *files = kerf_call_gather(call, paths, most_bytes, error);
    KERF_JSON_FOREACH(file, files)
        ((SyntaxSource *)sources->pdata[from++])->gathered = file;
    return files;
}

gboolean
syntax_sources_each(KerfCall *call, const GPtrArray *sources, SyntaxSourceFunc func, gpointer data,
                    GError **error)
{
    if (sources->len == 0 || !((SyntaxSource *)sources->pdata[0])->remote)
        return share_out(call, (Work){ sources, func, data, .end = sources->len }, error);
    for (guint from = 0, to = 0; from < sources->len; from = to) {
        for (gint64 bytes = 0; to < sources->len && bytes < BATCH_BYTES; to++)
            bytes += ((SyntaxSource *)sources->pdata[to])->size;
        g_autoptr(cJSON) files = gather(call, sources, from, to, SYNTAX_MAX_SOURCE_BYTES, error);
        if (files == NULL ||
            !share_out(call, (Work){ sources, func, data, (gint)from, .end = to }, error))
            return FALSE;
    }
    return TRUE;
}

static cJSON *
path_params(const char *path)
{
    return kerf_json_object("path", kerf_json_string(path), NULL);
}

static gboolean
is_kind(const cJSON *stat, const char *kind)
{
    return g_str_equal(kerf_json_get_string(stat, "kind", "none"), kind);
}

/* The gate is given its say through a service that asks. */
static gboolean
pass_gate(KerfCall *call, const char *path, const cJSON *stat, GError **error)
{
    if (is_kind(stat, "none"))
        return kerf_fail(error, KERF_ERROR_NOT_FOUND, "%s does not exist. Look for it with glob.",
                         path);
    gboolean folder = is_kind(stat, "folder");
    if (folder && kerf_json_get_bool(stat, "inside", FALSE) &&
        !kerf_json_get_bool(stat, "secret", TRUE))
        return TRUE;
    g_autoptr(cJSON) result =
        folder ? kerf_call_request(call, "fs.list", path_params(path), error)
               : kerf_call_stream(call, "fs.read", path_params(path), kerf_sink_stop, NULL, error);
    return result != NULL;
}

/* Paths that each end with NUL, and start with ./ in place of `folder` if that is `inside`. With a
 * `word`, only the files that hold it. */
static GString *
list_names(KerfCall *call, const char *folder, gboolean inside, const char *word, GError **error)
{
    g_autofree char *wanted = word != NULL ? g_strconcat("-laFe", word, NULL) : g_strdup("--files");
    g_autoptr(cJSON) git = kerf_call_request(call, "fs.stat", path_params(".git"), NULL);
    const char *const argv[] = {
        "rg",
        wanted,
        "--no-config",
        "--no-messages",
        "--hidden",
        "--null",
        inside && !is_kind(git, "none") ? "--require-git" : "--no-require-git",
        "--glob=!.git",
        "--glob=!**/.agents/{sessions,cache}/",
        "--glob=!{node_modules,dist,coverage,.cache,.next,.output}/",
        "--",
        inside ? "./" : folder,
        NULL,
    };
    cJSON *params = kerf_json_object("argv", kerf_json_strv(argv), "cwd",
                                     kerf_json_string(inside ? folder : NULL), "timeout_ms",
                                     kerf_json_int(LIST_SECONDS * 1000), NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(cJSON) result =
        kerf_call_stream(call, "process.inspect", params, kerf_sink_append, names, error);
    if (result == NULL)
        return NULL;
    const char *end = kerf_json_get_string(result, "end", "");
    int code = (int)kerf_json_get_int(result, "exit_code", 0);
    if (g_str_equal(end, "cancelled"))
        kerf_fail(error, KERF_ERROR_CANCELLED, "It was interrupted.");
    else if (g_str_equal(end, "timed_out"))
        kerf_fail(error, KERF_ERROR_TOO_LARGE,
                  "Listing the files took over %d seconds. Give a narrower path.", LIST_SECONDS);
    else if (code == EXIT_NOT_FOUND)
        kerf_fail(error, KERF_ERROR_FAILED, "ripgrep (rg) is not installed. Tell the user.");
    else if (code > EXIT_UNREADABLE)
        kerf_fail(error, KERF_ERROR_FAILED, "ripgrep failed with status %d.", code);
    else
        return g_steal_pointer(&names);
    return NULL;
}

/* A header may be C or C++. */
static KerfGrammar *
grammar_of(const char *path, const SyntaxFilter *filter)
{
    if (filter->grammar != NULL && g_str_has_suffix(path, ".h") &&
        g_str_equal(kerf_grammar_name(filter->grammar), "cpp"))
        return filter->grammar;
    KerfGrammar *grammar = kerf_syntax_find_by_path(path, filter->kind);
    return filter->grammar == NULL || grammar == filter->grammar ? grammar : NULL;
}

static void
add_source(GPtrArray *sources, const char *root, const char *path, KerfGrammar *grammar)
{
    if (grammar == NULL)
        return;
    SyntaxSource *source = g_new0(SyntaxSource, 1);
    source->path = g_strdup(path);
    source->absolute = g_canonicalize_filename(path, root);
    source->grammar = grammar;
    g_ptr_array_add(sources, source);
}

/* Likely the rarest of those that ripgrep can look for. */
static const char *
longest_word(const char *const *words)
{
    const char *longest = "";
    for (; words != NULL && *words != NULL; words++) {
        if (strlen(*words) > strlen(longest) && strchr(*words, '\n') == NULL && **words != '=')
            longest = *words;
    }
    return *longest != '\0' ? longest : NULL;
}

static gboolean
add_folder(KerfCall *call, GPtrArray *sources, const char *root, const cJSON *stat,
           const SyntaxFilter *filter, const char *word, GError **error)
{
    const char *folder = kerf_json_get_string(stat, "path", ".");
    gboolean inside = kerf_json_get_bool(stat, "inside", FALSE);
    g_autoptr(GString) names = list_names(call, folder, inside, word, error);
    if (names == NULL)
        return FALSE;
    const char *lead = inside && !g_str_equal(folder, ".") ? folder : "";
    for (const char *name = names->str; name < names->str + names->len; name += strlen(name) + 1) {
        g_autofree char *path =
            g_build_filename(lead, g_str_has_prefix(name, "./") ? name + 2 : name, NULL);
        add_source(sources, root, path, grammar_of(path, filter));
    }
    return TRUE;
}

typedef struct {
    const char *const *needed;
    gboolean *lacking;
} Sieve;

/* A file that cannot be read is kept, so that the caller can say so. */
static void
sift(const SyntaxSource *source, guint index, const gint *cancelled G_GNUC_UNUSED, gpointer data)
{
    const Sieve *sieve = data;
    g_autoptr(GString) text = sieve->needed != NULL ? syntax_source_read(source, NULL) : NULL;
    for (const char *const *word = sieve->needed; text != NULL && *word != NULL; word++) {
        sieve->lacking[index] = memmem(text->str, text->len, *word, strlen(*word)) == NULL;
        if (sieve->lacking[index])
            return;
    }
}

static gboolean
is_secret(KerfCall *call, const SyntaxSource *source)
{
    /* The host cannot be asked about a name that is not UTF-8. */
    if (!g_utf8_validate(source->path, -1, NULL))
        return TRUE;
    g_autoptr(cJSON) stat = kerf_call_request(call, "fs.stat", path_params(source->path), NULL);
    return kerf_json_get_bool(stat, "secret", TRUE);
}

static int
compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp((*(SyntaxSource *const *)a)->path, (*(SyntaxSource *const *)b)->path);
}

/* Asking the host about a file costs more than reading it, so that comes last. */
static GPtrArray *
narrow(KerfCall *call, GPtrArray *found, const char *const *needed, gboolean gated, GError **error)
{
    g_ptr_array_sort(found, compare_paths);
    g_autofree gboolean *lacking = g_new0(gboolean, found->len);
    if (!syntax_sources_each(call, found, sift, &(Sieve){ needed, lacking }, error))
        return NULL;
    GPtrArray *kept = g_ptr_array_new_with_free_func(source_free);
    for (guint i = 0; i < found->len && !kerf_call_cancelled(call); i++) {
        SyntaxSource *source = found->pdata[i];
        struct stat status;
        if (lacking[i] || (!gated && is_secret(call, source)) ||
            lstat(source->absolute, &status) != 0)
            continue;
        source->size = status.st_size;
        g_ptr_array_add(kept, g_steal_pointer(&found->pdata[i]));
    }
    if (!kerf_call_cancelled(call))
        return kept;
    g_ptr_array_unref(kept);
    kerf_fail(error, KERF_ERROR_CANCELLED, "It was interrupted.");
    return NULL;
}

static GPtrArray *
narrow_remote(KerfCall *call, GPtrArray *found, gboolean gated, GError **error)
{
    g_ptr_array_sort(found, compare_paths);
    g_autoptr(cJSON) files = gather(call, found, 0, found->len, 0, error);
    GPtrArray *kept = files != NULL ? g_ptr_array_new_with_free_func(source_free) : NULL;
    for (guint i = 0; kept != NULL && i < found->len; i++) {
        SyntaxSource *source = found->pdata[i];
        const cJSON *file = g_steal_pointer(&source->gathered);
        source->remote = TRUE;
        source->size = kerf_json_get_int(file, "size", 0);
        if (is_kind(file, "file") && (gated || !kerf_json_get_bool(file, "secret", FALSE)))
            g_ptr_array_add(kept, g_steal_pointer(&found->pdata[i]));
    }
    return kept;
}

GPtrArray *
syntax_sources_list(KerfCall *call, const char *path, const SyntaxFilter *filter, GError **error)
{
    path = *path != '\0' ? path : ".";
    g_autoptr(cJSON) session = kerf_call_request(call, "session.info", cJSON_CreateObject(), error);
    g_autoptr(cJSON) stat =
        session != NULL ? kerf_call_request(call, "fs.stat", path_params(path), error) : NULL;
    if (stat == NULL || !pass_gate(call, path, stat, error))
        return NULL;

    const char *root = kerf_json_get_string(session, "cwd", "/");
    const char *resolved = kerf_json_get_string(stat, "path", path);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(source_free);
    gboolean one_file = !is_kind(stat, "folder"), remote = kerf_json_get(session, "server") != NULL;
    if (one_file)
        add_source(found, root, resolved,
                   filter->grammar != NULL ? filter->grammar : grammar_of(resolved, filter));
    else if (!add_folder(call, found, root, stat, filter,
                         remote ? longest_word(filter->needed) : NULL, error))
        return NULL;
    return remote ? narrow_remote(call, found, one_file, error)
                  : narrow(call, found, filter->needed, one_file, error);
}
