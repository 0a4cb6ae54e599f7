#include "results.h"

#include "base/error.h"
#include "base/fd.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/tree.h"
#include "child.h"
#include "roles.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK ".kerf-batch"
#define RESULT "result.json"
#define PATCH "changes.patch"

enum { RESULT_MB = 128 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

int
kerf_results_open(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = kerf_sorted_names(folder);
    if (names->len > 0 && !g_ptr_array_find_with_equal_func(names, LOCK, g_str_equal, NULL)) {
        kerf_fail(error, KERF_ERROR_CONFLICT,
                  "%s holds other files than a batch's. Choose another with --results.", folder);
        return -1;
    }
    g_autofree char *path = g_build_filename(folder, LOCK, NULL);
    g_autofree char *ignore = g_build_filename(folder, ".gitignore", NULL);
    int lock = g_mkdir_with_parents(folder, 0700) == 0
                   ? open(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600)
                   : -1;
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0) {
        if (names->len == 0)
            g_file_set_contents(ignore, "*\n", -1, NULL);
        return lock;
    }
    if (errno == EWOULDBLOCK)
        kerf_fail(error, KERF_ERROR_CONFLICT, "Another kerf batch is using %s.", folder);
    else
        kerf_fail_errno(error, "Cannot use %s for the results", folder);
    kerf_fd_close(lock);
    return -1;
}

static cJSON *
read_result(const char *place)
{
    g_autofree char *path = g_build_filename(place, RESULT, NULL);
    g_autofree char *text = kerf_file_read(path, RESULT_MB, NULL, NULL);
    return text != NULL ? kerf_json_parse(text, -1, NULL) : NULL;
}

static gboolean
belongs_to(const cJSON *result, const cJSON *task)
{
    return cJSON_Compare(kerf_json_get(result, "key"), kerf_json_get(task, "key"), TRUE);
}

static cJSON *
new_result(const cJSON *task)
{
    cJSON *result = kerf_json_pick(task, "name", "key", "prompt", "repository", "branch", NULL);
    kerf_json_set(result, "state", kerf_json_string("waiting"));
    return result;
}

cJSON *
kerf_results_get(const char *folder, const cJSON *task)
{
    g_autofree char *place = g_build_filename(folder, kerf_json_get_string(task, "name", ""), NULL);
    g_autoptr(cJSON) result = read_result(place);
    return belongs_to(result, task) ? g_steal_pointer(&result) : new_result(task);
}

static int
create(const KerfAttempt *attempt, const char *name, int flags)
{
    g_autofree char *path = g_build_filename(attempt->place, name, NULL);
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC | flags, 0666);
}

static void
discard(const KerfAttempt *attempt, const char *name)
{
    g_autofree char *path = g_build_filename(attempt->place, name, NULL);
    unlink(path);
}

gboolean
kerf_attempt_begin(KerfAttempt *attempt, const char *folder, const cJSON *task, const char *host,
                   GError **error)
{
    attempt->began = g_get_monotonic_time();
    attempt->place = g_build_filename(folder, kerf_json_get_string(task, "name", ""), NULL);
    attempt->result = new_result(task);
    kerf_json_set(attempt->result, "host", kerf_json_string(host != NULL ? host : "local"));

    /* What the name stood for before the list was edited is kept. */
    g_autoptr(cJSON) earlier = read_result(attempt->place);
    if (earlier != NULL && !belongs_to(earlier, task)) {
        g_autofree char *aside = g_strconcat(attempt->place, ".earlier-XXXXXX", NULL);
        if (g_mkdtemp(aside) == NULL || rename(attempt->place, aside) != 0)
            return kerf_fail_errno(error, "Cannot move %s aside", attempt->place);
    }
    kerf_remove_tree(attempt->place);
    if (mkdir(attempt->place, 0777) != 0 ||
        (attempt->log = create(attempt, "log.txt", O_APPEND)) < 0 ||
        (attempt->received = create(attempt, "received", 0)) < 0)
        return kerf_fail_errno(error, "Cannot write in %s", attempt->place);
    discard(attempt, "received");
    return TRUE;
}

static void
add(cJSON *result, const char *name, double amount)
{
    kerf_json_set(result, name, cJSON_CreateNumber(kerf_json_get_double(result, name, 0) + amount));
}

static void
note_event(cJSON *result, const cJSON *event, GString *answer)
{
    const cJSON *usage = kerf_json_get(event, "usage");
    add(result, "input_tokens", kerf_json_get_double(usage, "input", 0));
    add(result, "output_tokens", kerf_json_get_double(usage, "output", 0));
    if (kerf_json_get(usage, "cost") != NULL)
        add(result, "cost", kerf_json_get_double(usage, "cost", 0));
    add(result, "denied", kerf_json_get_bool(event, "denied", FALSE));

    if (kerf_json_has_type(event, "assistant") && !kerf_json_first(kerf_json_get(event, "calls"))) {
        g_string_append(answer, kerf_json_get_string(event, "text", ""));
        if (!g_str_equal(kerf_json_get_string(event, "stop", ""), "length"))
            g_string_append_c(answer, '\n');
    } else if (kerf_json_has_type(event, "command_end") && kerf_json_get(event, "markdown")) {
        g_string_append_printf(answer, "%s\n", kerf_json_get_string(event, "markdown", ""));
    } else if (kerf_json_has_type(event, "turn_end") || kerf_json_has_type(event, "fatal")) {
        const char *reason = kerf_json_get_string(event, "reason", "");
        const char *message = kerf_json_get_string(event, "message", reason);
        gboolean done = g_str_equal(reason, "done");
        kerf_json_set(result, "state", kerf_json_string(done ? "done" : "failed"));
        kerf_json_set(result, "message", kerf_json_string(done ? NULL : message));
    }
}

/* Returns the worker's last line, if it came. */
static cJSON *
read_events(KerfAttempt *attempt, FILE *received, FILE *events, GString *answer)
{
    g_autofree char *line = NULL;
    gsize room = 0;
    for (gssize length; (length = getline(&line, &room, received)) > 0;) {
        if (!attempt->greeted) {
            attempt->greeted = g_str_equal(line, KERF_BATCH_GREETING "\n");
            continue;
        }
        g_autoptr(cJSON) event = kerf_json_parse(line, length, NULL);
        if (kerf_json_has_type(event, KERF_BATCH_END))
            return g_steal_pointer(&event);
        if (event != NULL) {
            note_event(attempt->result, event, answer);
            fwrite(line, 1, length, events);
        }
    }
    return NULL;
}

/* Returns its size. */
static gint64
read_patch(cJSON *result, FILE *received, FILE *patch)
{
    gint64 size = 0, files = 0, added = 0, removed = 0;
    g_autofree char *line = NULL, *header = NULL;
    gsize room = 0;
    gboolean in_hunks = FALSE;
    for (gssize length; (length = getline(&line, &room, received)) > 0; size += length) {
        fwrite(line, 1, length, patch);
        if (g_str_has_prefix(line, "diff --git ")) {
            files += g_strcmp0(line, header) != 0; /* A file that became a link comes twice. */
            g_free(header);
            header = g_strdup(line);
            in_hunks = FALSE;
        }
        in_hunks |= g_str_has_prefix(line, "@@ ");
        added += in_hunks && *line == '+';
        removed += in_hunks && *line == '-';
    }
    add(result, "files", (double)files);
    add(result, "added", (double)added);
    add(result, "removed", (double)removed);
    return size;
}

static gboolean
is_saved(FILE *file)
{
    return fflush(file) == 0 && !ferror(file) && fdatasync(fileno(file)) == 0;
}

static void
note_end(KerfAttempt *attempt, const cJSON *end, gint64 patch_size)
{
    cJSON *result = attempt->result;
    attempt->whole = kerf_json_get_int(end, "patch_size", -1) == patch_size;
    kerf_json_set(result, "commit", kerf_json_string(kerf_json_get_string(end, "commit", NULL)));
    if (attempt->whole && patch_size > 0)
        kerf_json_set(result, "patch",
                      kerf_json_printf("%s/" PATCH, kerf_json_get_string(result, "name", "")));
    else
        discard(attempt, PATCH);
    for (const char *const *name = KERF_ARGV("files", "added", "removed"); !attempt->whole && *name;
         name++)
        kerf_json_set(result, *name, NULL);

    const char *fault = kerf_json_get_string(end, "error", NULL);
    if (fault == NULL && g_str_equal(kerf_json_get_string(result, "state", ""), "waiting"))
        fault = "kerf ended in the middle of the turn; see log.txt.";
    if (fault != NULL && kerf_json_get(result, "message") == NULL) {
        kerf_json_set(result, "state", kerf_json_string("failed"));
        kerf_json_set(result, "message", kerf_json_string(fault));
    }
}

gboolean
kerf_attempt_read(KerfAttempt *attempt, GError **error)
{
    lseek(attempt->received, 0, SEEK_SET);
    g_autoptr(FILE) received = fdopen(fcntl(attempt->received, F_DUPFD_CLOEXEC, 0), "r");
    g_autoptr(FILE) events = fdopen(create(attempt, "events.jsonl", 0), "w");
    g_autoptr(FILE) patch = fdopen(create(attempt, PATCH, 0), "w");
    g_autoptr(FILE) answer_file = fdopen(create(attempt, "answer.md", 0), "w");
    if (received == NULL || events == NULL || patch == NULL || answer_file == NULL)
        return kerf_fail(error, KERF_ERROR_FAILED, "Cannot make files in %s.", attempt->place);
    g_autoptr(GString) answer = g_string_new(NULL);
    g_autoptr(cJSON) end = read_events(attempt, received, events, answer);
    note_end(attempt, end, read_patch(attempt->result, received, patch));
    fputs(answer->str, answer_file);
    return (is_saved(events) && is_saved(patch) && is_saved(answer_file)) ||
           kerf_fail_errno(error, "Cannot write in %s", attempt->place);
}

gboolean
kerf_attempt_end(KerfAttempt *attempt, const char *state, GError **error)
{
    cJSON *result = attempt->result;
    if (!attempt->whole) {
        g_autofree char *complaint = kerf_child_complaint(attempt->log);
        kerf_json_set(result, "state", kerf_json_string(state));
        kerf_json_set(result, "message",
                      kerf_json_string(g_str_equal(state, "stopped") ? NULL
                                       : *complaint != '\0'          ? complaint
                                                            : "Its kerf ended with no answer."));
    }
    gint64 ms = (g_get_monotonic_time() - attempt->began) / 1000;
    add(result, "seconds", (double)ms / 1000);
    g_autofree char *path = g_build_filename(attempt->place, RESULT, NULL);
    g_autofree char *printed = kerf_json_print(result);
    g_autofree char *line = g_strconcat(printed, "\n", NULL);
    return g_file_set_contents(path, line, -1, error);
}

void
kerf_attempt_clear(KerfAttempt *attempt)
{
    kerf_fd_close(attempt->received);
    kerf_fd_close(attempt->log);
    g_free(attempt->place);
    cJSON_Delete(attempt->result);
}
