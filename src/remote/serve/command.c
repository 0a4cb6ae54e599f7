/* command.c: the ops that run and stage commands. What a command needs of its client goes out as a
 * numbered question, and the answer comes in a request of its own. */
#include "base/error.h"
#include "base/fd.h"
#include "env/codec.h"
#include "peer/wire.h"
#include "serve/lease.h"

#include <sys/socket.h>

enum { MOST_ISOLATED_MB = 1 << 20 };

typedef struct {
    KerfExchange *exchange; /* only for the request that runs it */
    gboolean staged, isolated;
    GCancellable *cancel;
    gint enough; /* the client wants no more output */

    GMutex feeding;
    int feed[2]; /* the server's end and the command's, or -1 */
    gint64 fed;

    GMutex lock; /* for the rest */
    GCond changed;
    gsize asked;
    GHashTable *answers; /* by open question: its answer, or NULL */
} Job;

static void
release_job(KerfLease *lease G_GNUC_UNUSED, gpointer data)
{
    Job *job = data;
    g_object_unref(job->cancel);
    kerf_fd_close(job->feed[0]);
    g_hash_table_unref(job->answers);
    g_mutex_clear(&job->feeding);
    g_mutex_clear(&job->lock);
    g_cond_clear(&job->changed);
    g_free(job);
}

static void
wake(GCancellable *cancellable G_GNUC_UNUSED, gpointer data)
{
    Job *job = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    g_cond_broadcast(&job->changed);
}

static void
cancel(GCancellable *cause G_GNUC_UNUSED, gpointer job)
{
    g_cancellable_cancel(((Job *)job)->cancel);
    wake(NULL, job);
}

static gulong
watch(GCancellable *cancellable, void (*react)(GCancellable *, gpointer), Job *job)
{
    return cancellable != NULL ? g_cancellable_connect(cancellable, G_CALLBACK(react), job, NULL)
                               : 0;
}

/* Takes `question`. Returns NULL if the command or `ended` is cancelled first. */
static cJSON *
ask(Job *job, cJSON *question, GCancellable *ended)
{
    g_mutex_lock(&job->lock);
    gsize number = ++job->asked;
    g_hash_table_insert(job->answers, GSIZE_TO_POINTER(number), NULL);
    g_mutex_unlock(&job->lock);
    kerf_json_set(question, "question", kerf_json_int((gint64)number));
    kerf_exchange_tell(job->exchange, question);

    gulong handler = watch(ended, wake, job);
    g_mutex_lock(&job->lock);
    cJSON *answer;
    while ((answer = g_hash_table_lookup(job->answers, GSIZE_TO_POINTER(number))) == NULL &&
           !g_cancellable_is_cancelled(ended) && !g_cancellable_is_cancelled(job->cancel))
        g_cond_wait(&job->changed, &job->lock);
    g_hash_table_remove(job->answers, GSIZE_TO_POINTER(number));
    g_mutex_unlock(&job->lock);
    g_cancellable_disconnect(ended, handler);
    kerf_exchange_tell(job->exchange, kerf_json_object("question", kerf_json_int((gint64)number),
                                                       "settled", kerf_json_bool(TRUE), NULL));
    return answer;
}

/* An isolated program's clock stands still while its client deals with what it said. */
static gboolean
on_output(int channel, const char *bytes, gsize length, gpointer data)
{
    Job *job = data;
    cJSON *news = kerf_json_object("channel", kerf_json_int(channel), "bytes",
                                   kerf_codec_bytes(bytes, length), NULL);
    if (job->isolated && length > 0)
        cJSON_Delete(ask(job, news, NULL));
    else
        kerf_exchange_tell(job->exchange, news);
    return !g_atomic_int_get(&job->enough);
}

static gboolean
judge(const char *host, guint port, const char *address, const char *kind, GCancellable *ended,
      gpointer job, GError **error)
{
    cJSON *reach =
        kerf_json_object("host", kerf_json_string(host), "port", kerf_json_int(port), "address",
                         kerf_json_string(address), "kind", kerf_json_string(kind), NULL);
    g_autoptr(cJSON) answer = ask(job, kerf_json_object("reach", reach, NULL), ended);
    if (kerf_json_get_bool(answer, "allow", FALSE))
        return TRUE;
    if (g_cancellable_set_error_if_cancelled(ended, error))
        return FALSE;
    return kerf_json_get(answer, "error") != NULL
               ? kerf_wire_fail(kerf_json_get(answer, "error"), error)
               : kerf_fail(error, KERF_ERROR_DENIED, "%s was not allowed.", host);
}

/* What the client does not clear is secret. */
static void
sift(const GPtrArray *paths, GHashTable *secrets, gpointer job)
{
    g_autoptr(cJSON) answer =
        ask(job, kerf_json_object("secret", kerf_codec_names(paths), NULL), NULL);
    const cJSON *verdict = kerf_json_first(kerf_json_get(answer, "secret"));
    for (guint i = 0; i < paths->len; i++, verdict = verdict != NULL ? verdict->next : NULL) {
        if (!cJSON_IsFalse(verdict))
            g_hash_table_add(secrets, paths->pdata[i]);
    }
}

/* NULL if the member is missing or bad. `owned` keeps the list. */
static const char *const *
read_list(const cJSON *body, const char *key, GPtrArray *owned, GError **fault)
{
    const cJSON *given = kerf_json_get(body, key);
    if (given == NULL || *fault != NULL)
        return NULL;
    GPtrArray *names = kerf_codec_get_names(body, key);
    g_ptr_array_add(owned, names);
    if (cJSON_IsArray(given) && (int)names->len == cJSON_GetArraySize(given))
        return (const char *const *)names->pdata;
    kerf_fail(fault, KERF_ERROR_INVALID, "\"%s\" must be a list of strings.", key);
    return NULL;
}

/* These only take away, so they may be anywhere. */
static const char *const *
read_fences(const cJSON *body, const char *key, GPtrArray *owned, GError **fault)
{
    const char *const *paths = read_list(body, key, owned, fault);
    for (const char *const *path = paths; path != NULL && *path != NULL && *fault == NULL; path++) {
        g_autofree char *plain = g_canonicalize_filename(*path, "/");
        if (!g_str_equal(plain, *path))
            kerf_fail(fault, KERF_ERROR_INVALID, "\"%s\" takes absolute paths, without . or ..",
                      key);
    }
    return paths;
}

static gboolean
check(const KerfCommand *command, const cJSON *body, GError **error)
{
    if (command->argv == NULL || command->argv[0] == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID, "A command needs \"argv\".");
    if (kerf_json_get(body, "layers") != NULL)
        return kerf_fail(error, KERF_ERROR_DENIED, "Only the server chooses a stage's layers.");
    if (kerf_json_get(body, "input") != NULL && command->input == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID, "\"input\" is a string or {base64}.");
    if (command->timeout_ms < 0 || command->isolated_mb < 0)
        return kerf_fail(error, KERF_ERROR_INVALID, "A limit cannot be negative.");
    return command->isolated_mb == 0 ||
           (g_path_is_absolute(command->argv[0]) && command->isolated_mb <= MOST_ISOLATED_MB &&
            command->timeout_ms > 0 && command->timeout_ms <= G_MAXINT) ||
           kerf_fail(error, KERF_ERROR_INVALID,
                     "An isolated program needs an absolute path and \"timeout_ms\".");
}

static void
release_stage(KerfLease *lease, gpointer data)
{
    KerfStage *stage = data;
    kerf_lease_recall(lease, stage->changes);
    lease->workspace->ops->unstage(lease->workspace, stage);
}

static cJSON *
run_staged(const KerfLeased *request, const KerfCommand *command, GCancellable *cancellable,
           GError **error)
{
    Job *job = command->data;
    KerfWorkspace *workspace = request->workspace;
    if (workspace->sandbox->level != KERF_SANDBOX_FULL || command->outside || job->isolated) {
        kerf_fail(error, KERF_ERROR_INVALID, "Only a command in the full sandbox can be staged.");
        return NULL;
    }
    KerfStage *stage = workspace->ops->stage(workspace, command, sift, job, cancellable, error);
    if (stage == NULL)
        return NULL;
    cJSON *result = kerf_json_object(
        "ran", kerf_json_bool(stage->ran), "exit", kerf_codec_exit(stage->exit), "obstacle",
        kerf_codec_name(stage->obstacle), "conflict", kerf_codec_name(stage->conflict), "changes",
        kerf_codec_changeset(stage->changes), "losses", kerf_codec_names(stage->losses), "git",
        kerf_codec_names(stage->git), "ignored", kerf_json_int(stage->ignored), "left_out",
        kerf_codec_names(stage->left_out), NULL);
    g_autoptr(GPtrArray) changes = kerf_changeset_list(stage->changes);
    if (changes->len == 0 || g_cancellable_is_cancelled(kerf_exchange_gone(request->exchange))) {
        release_stage(request->lease, stage);
        return result;
    }
    kerf_lease_lend(request->lease, stage->changes);
    kerf_json_set(result, "handle", kerf_lease_hold(request->lease, NULL, release_stage, stage));
    return result;
}

static cJSON *
run_direct(const KerfLeased *request, const KerfCommand *command, GCancellable *cancellable,
           GError **error)
{
    KerfExit exit = { 0 };
    return request->workspace->ops->run(request->workspace, command, &exit, cancellable, error)
               ? kerf_json_object("exit", kerf_codec_exit(exit), NULL)
               : NULL;
}

static Job *
new_job(const KerfLeased *request, GError **error)
{
    int feed[2] = { -1, -1 };
    if (kerf_json_get_bool(request->body, "feed", FALSE) &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, feed) != 0) {
        kerf_fail_errno(error, KERF_NOT_STARTED "cannot make its input");
        return NULL;
    }
    Job *job = g_new(Job, 1);
    *job = (Job){ request->exchange, .cancel = g_cancellable_new(), .feed = { feed[0], feed[1] },
                  .answers = g_hash_table_new(NULL, NULL) };
    g_mutex_init(&job->feeding);
    g_mutex_init(&job->lock);
    g_cond_init(&job->changed);
    return job;
}

static cJSON *
supervise(const KerfLeased *request, KerfCommand command, KerfJobFunc *work, GError **error)
{
    Job *job = new_job(request, error);
    if (job == NULL)
        return NULL;
    job->staged = work == run_staged;
    job->isolated = command.isolated_mb > 0;
    command.on_output = on_output;
    command.data = command.judge_data = job;
    command.feed = job->feed[1] >= 0 ? &job->feed[1] : NULL;

    KerfLease *lease = request->lease;
    g_autoptr(cJSON) handle =
        kerf_lease_hold(lease, kerf_json_get_string(request->body, "id", NULL), release_job, job);
    g_autoptr(KerfHeld) held G_GNUC_UNUSED =
        kerf_lease_find(lease, handle->valuestring, release_job, FALSE, NULL);
    GCancellable *gone = kerf_exchange_gone(request->exchange);
    gulong on_gone = watch(gone, cancel, job), on_ended = watch(lease->ended, cancel, job);
    kerf_exchange_tell(request->exchange,
                       kerf_json_object("started", kerf_json_copy(handle), NULL));
    g_autoptr(cJSON) result = work(request, &command, job->cancel, error);
    g_cancellable_disconnect(gone, on_gone);
    g_cancellable_disconnect(lease->ended, on_ended);

    /* That frees a request which waits to write. */
    if (job->feed[1] >= 0)
        shutdown(job->feed[1], SHUT_RDWR);
    kerf_fd_close(job->feed[1]);
    g_autoptr(KerfHeld) taken G_GNUC_UNUSED =
        kerf_lease_find(lease, handle->valuestring, release_job, TRUE, NULL);
    if (result == NULL ||
        !(g_cancellable_is_cancelled(lease->ended) || g_cancellable_is_cancelled(gone)))
        return g_steal_pointer(&result);
    kerf_fail(error, KERF_ERROR_FAILED, "The server was stopped, or lost its link.");
    return NULL;
}

cJSON *
kerf_job_run(const KerfLeased *request, KerfJobFunc *work, GError **error)
{
    return supervise(request, (KerfCommand){ .judge = judge }, work, error);
}

static cJSON *
start(const KerfLeased *request, KerfJobFunc *work, GError **error)
{
    const cJSON *body = request->body;
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GBytes) input = kerf_codec_read_bytes(kerf_json_get(body, "input"));
    GError *fault = NULL;
    KerfCommand command = { .timeout_ms = kerf_json_get_int(body, "timeout_ms", 0),
                            .read_only = kerf_json_get_bool(body, "read_only", FALSE),
                            .outside = kerf_json_get_bool(body, "outside", FALSE),
                            .judge = kerf_json_get_bool(body, "network", FALSE) ? judge : NULL,
                            .input = input,
                            .isolated_mb = kerf_json_get_int(body, "isolated_mb", 0) };
    command.argv = read_list(body, "argv", owned, &fault);
    command.env = read_list(body, "env", owned, &fault);
    command.withheld = read_fences(body, "withheld", owned, &fault);
    command.frozen = read_fences(body, "frozen", owned, &fault);
    command.masked = read_fences(body, "masked", owned, &fault);
    if (fault != NULL) {
        g_propagate_error(error, fault);
        return NULL;
    }
    /* An isolated program sees none of the folders. */
    g_autofree char *cwd = command.isolated_mb > 0 ? g_strdup("/")
                           : kerf_json_get(body, "cwd") != NULL
                               ? kerf_lease_path(request->lease, body, "cwd", error)
                               : g_strdup(request->workspace->root);
    command.cwd = cwd;
    return cwd != NULL && check(&command, body, error) ? supervise(request, command, work, error)
                                                       : NULL;
}

static cJSON *
run(const KerfLeased *request, GError **error)
{
    return start(request, run_direct, error);
}

static cJSON *
stage(const KerfLeased *request, GError **error)
{
    return start(request, run_staged, error);
}

static KerfHeld *
find_job(const KerfLeased *request, GError **error)
{
    KerfHeld *held =
        kerf_lease_find(request->lease, kerf_json_get_string(request->body, "command", ""),
                        release_job, FALSE, NULL);
    if (held == NULL)
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "That command is not running.");
    return held;
}

static gboolean
send_all(int fd, GBytes *bytes)
{
    gsize left;
    for (const char *at = g_bytes_get_data(bytes, &left); left > 0;) {
        gssize sent = TEMP_FAILURE_RETRY(send(fd, at, left, MSG_NOSIGNAL));
        if (sent < 0)
            return FALSE;
        at += sent;
        left -= sent;
    }
    return TRUE;
}

static cJSON *
input(const KerfLeased *request, GError **error)
{
    g_autoptr(KerfHeld) held = find_job(request, error);
    if (held == NULL)
        return NULL;
    Job *job = held->data;
    const cJSON *given = kerf_json_get(request->body, "bytes");
    g_autoptr(GBytes) bytes = kerf_codec_read_bytes(given);
    if (given != NULL && bytes == NULL) {
        kerf_fail(error, KERF_ERROR_INVALID, "\"bytes\" are a string or {base64}.");
        return NULL;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->feeding);
    gint64 sequence = kerf_json_get_int(request->body, "sequence", 0);
    gboolean again = sequence > 0 && sequence <= job->fed;
    job->fed = MAX(job->fed, sequence);
    if (again ||
        (bytes != NULL ? send_all(job->feed[0], bytes) : shutdown(job->feed[0], SHUT_WR) == 0))
        return cJSON_CreateObject();
    kerf_fail(error, KERF_ERROR_NOT_FOUND, "That command takes no more input.");
    return NULL;
}

static cJSON *
answer(const KerfLeased *request, GError **error)
{
    g_autoptr(KerfHeld) held = find_job(request, error);
    if (held == NULL)
        return NULL;
    Job *job = held->data;
    gpointer number = GSIZE_TO_POINTER(kerf_json_get_int(request->body, "question", 0)), given;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    if (!g_hash_table_lookup_extended(job->answers, number, NULL, &given) || given != NULL) {
        kerf_fail(error, KERF_ERROR_NOT_FOUND, "That question is not open.");
        return NULL;
    }
    g_hash_table_insert(job->answers, number, kerf_json_copy(request->body));
    g_cond_broadcast(&job->changed);
    return cJSON_CreateObject();
}

/* Cancelling would lose a stage's changes, so with "enough" its next output ends it instead. */
static cJSON *
stop(const KerfLeased *request, GError **error)
{
    g_autoptr(KerfHeld) held = find_job(request, error);
    if (held == NULL)
        return NULL;
    Job *job = held->data;
    if (job->staged && kerf_json_get_bool(request->body, "enough", FALSE))
        g_atomic_int_set(&job->enough, TRUE);
    else
        cancel(NULL, job);
    return cJSON_CreateObject();
}

static KerfHeld *
find_stage(const KerfLeased *request, gboolean take, GError **error)
{
    return kerf_lease_find(request->lease, kerf_json_get_string(request->body, "handle", ""),
                           release_stage, take, error);
}

/* Freshening changes the stage, so the handle is away for that time. */
static cJSON *
freshen(const KerfLeased *request, GError **error)
{
    g_autoptr(KerfHeld) held = find_stage(request, TRUE, error);
    if (held == NULL)
        return NULL;
    request->workspace->ops->freshen(request->workspace, held->data);
    g_autoptr(KerfChangeset) fresh = kerf_changeset_new();
    g_autoptr(GPtrArray) indexes = kerf_stage_indexes(held->data);
    for (guint i = 0; i < indexes->len; i++) {
        const KerfChange *change = indexes->pdata[i];
        kerf_changeset_add(fresh, change->path, &change->before);
    }
    cJSON_Delete(kerf_lease_hold(request->lease, kerf_json_get_string(request->body, "handle", ""),
                                 release_stage, g_steal_pointer(&held->data)));
    return kerf_codec_changeset(fresh);
}

static cJSON *
unstage(const KerfLeased *request, GError **error)
{
    g_autoptr(KerfHeld) held = find_stage(request, TRUE, error);
    return held != NULL ? cJSON_CreateObject() : NULL;
}

static cJSON *
forward(const KerfLeased *request, GError **error)
{
    gint64 port = kerf_json_get_int(request->body, "port", 0);
    gint64 host_port = kerf_json_get_int(request->body, "host_port", 0);
    if (MIN(port, host_port) < 0 || MAX(port, host_port) > G_MAXUINT16) {
        kerf_fail(error, KERF_ERROR_INVALID, "A port is a number up to 65535.");
        return NULL;
    }
    KerfForwarding change = { port, host_port, kerf_json_get_bool(request->body, "stop", FALSE) };
    return request->workspace->ops->forward(request->workspace, change, error);
}

const KerfOp kerf_ops_command[] = {
    { "run", run, KERF_OP_UNREPEATED },
    { "stage", stage, KERF_OP_OWN_LEASE | KERF_OP_UNREPEATED },
    { "input", .run = input },
    { "answer", .run = answer },
    { "stop", .run = stop },
    { "freshen", .run = freshen },
    { "unstage", .run = unstage },
    { "forward", .run = forward },
    { 0 },
};
