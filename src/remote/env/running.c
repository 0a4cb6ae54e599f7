#include "env/running.h"

#include "base/error.h"
#include "env/codec.h"
#include "peer/wire.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* The server needs less than this to end a command that ignores its signal. */
enum { STOPS_WITHIN_MS = 8000, CHUNK = 256 * 1024 };

typedef struct {
    KerfLink *link;
    const KerfCommand *command;
    KerfSiftFunc sift;
    gpointer sift_data;
    char *id;
    GThreadPool *chores; /* whatever must not hold up the output */
    GCancellable *started, *over;
    GCancellable *hang_up; /* which ends the command, and loses what it has yet to say */

    /* The calling thread's. */
    GHashTable *questions; /* those put to the judge: by number, a GCancellable */
    gboolean stopped;
} Running;

typedef struct Chore Chore;
typedef void ChoreFunc(Running *running, Chore *chore);

struct Chore {
    ChoreFunc *work;
    cJSON *value;
    GCancellable *withdrawn;
};

static void
do_chore(gpointer data, gpointer running)
{
    g_autofree Chore *chore = data;
    chore->work(running, chore);
    cJSON_Delete(chore->value);
    g_clear_object(&chore->withdrawn);
}

/* Takes its members. */
static void
add_chore(Running *running, Chore chore)
{
    g_thread_pool_push(running->chores, g_memdup2(&chore, sizeof chore), NULL);
}

/* Takes `body`. A command that has missed some of this cannot go on. */
static gboolean
post(Running *running, const char *path, cJSON *body)
{
    kerf_json_set(body, "command", kerf_json_string(running->id));
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) result = kerf_link_call(running->link, (KerfLinkRequest){ path, .body = body },
                                             running->over, &error);
    if (result == NULL && error->code != KERF_ERROR_NOT_FOUND)
        g_cancellable_cancel(running->hang_up);
    return result != NULL;
}

static void
send_answer(Running *running, Chore *chore)
{
    post(running, "/api/command/answer", g_steal_pointer(&chore->value));
}

static void
send_stop(Running *running, Chore *chore)
{
    kerf_await_either(running->started, running->over, -1);
    post(running, "/api/command/stop", g_steal_pointer(&chore->value));
}

static void
give_up(Running *running, Chore *chore G_GNUC_UNUSED)
{
    kerf_await_either(running->over, NULL, STOPS_WITHIN_MS);
    g_cancellable_cancel(running->hang_up);
}

static void
on_cancelled(GCancellable *cancellable G_GNUC_UNUSED, gpointer running)
{
    add_chore(running, (Chore){ send_stop, .value = cJSON_CreateObject() });
    add_chore(running, (Chore){ .work = give_up });
}

static void
send_input(Running *running, Chore *chore G_GNUC_UNUSED)
{
    struct pollfd both[] = { { *running->command->feed, POLLIN, 0 },
                             { g_cancellable_get_fd(running->over), POLLIN, 0 } };
    g_autofree char *chunk = g_malloc(CHUNK);
    for (gint64 sequence = 1;
         TEMP_FAILURE_RETRY(poll(both, G_N_ELEMENTS(both), -1)) > 0 && both[1].revents == 0;
         sequence++) {
        gssize length = TEMP_FAILURE_RETRY(read(both[0].fd, chunk, CHUNK));
        cJSON *body = kerf_json_object("sequence", kerf_json_int(sequence), "bytes",
                                       length > 0 ? kerf_codec_bytes(chunk, length) : NULL, NULL);
        if (!post(running, "/api/command/input", body) || length <= 0)
            break;
    }
    g_cancellable_release_fd(running->over);
}

cJSON *
kerf_running_judge(const cJSON *news, KerfReachFunc judge, gpointer data, GCancellable *withdrawn)
{
    const cJSON *reach = kerf_json_get(news, "reach");
    g_autoptr(GError) error = NULL;
    gboolean allowed =
        judge(kerf_json_get_string(reach, "host", ""), kerf_json_get_int(reach, "port", 0),
              kerf_json_get_string(reach, "address", NULL),
              kerf_json_get_string(reach, "kind", NULL), withdrawn, data, &error);
    cJSON *answer = kerf_json_pick(news, "question", NULL);
    kerf_json_set(answer, "allow", kerf_json_bool(allowed));
    kerf_json_set(answer, "error", error != NULL ? kerf_wire_error(error) : NULL);
    return answer;
}

static void
judge(Running *running, Chore *chore)
{
    const KerfCommand *command = running->command;
    post(running, "/api/command/answer",
         kerf_running_judge(chore->value, command->judge, command->judge_data, chore->withdrawn));
}

static cJSON *
sift(const Running *running, const cJSON *news)
{
    g_autoptr(GPtrArray) paths = kerf_codec_get_names(news, "secret");
    g_autoptr(GHashTable) secrets = g_hash_table_new(NULL, NULL);
    running->sift(paths, secrets, running->sift_data);
    cJSON *verdicts = cJSON_CreateArray();
    for (guint i = 0; i < paths->len; i++)
        cJSON_AddItemToArray(verdicts,
                             kerf_json_bool(g_hash_table_contains(secrets, paths->pdata[i])));
    return verdicts;
}

static void
deliver(Running *running, const cJSON *news)
{
    const KerfCommand *command = running->command;
    g_autoptr(GBytes) bytes = kerf_codec_read_bytes(kerf_json_get(news, "bytes"));
    if (bytes == NULL || command->on_output == NULL || running->stopped)
        return;
    gsize length;
    const char *data = g_bytes_get_data(bytes, &length);
    running->stopped = !command->on_output(kerf_json_get_int(news, "channel", 1) == 2 ? 2 : 1,
                                           length > 0 ? data : "", length, command->data);
    if (running->stopped)
        add_chore(running, (Chore){ send_stop, .value = kerf_json_object(
                                                   "enough", kerf_json_bool(TRUE), NULL) });
}

static gboolean
on_news(cJSON *news, gpointer data)
{
    Running *running = data;
    gpointer question = GSIZE_TO_POINTER(kerf_json_get_int(news, "question", 0));
    if (kerf_json_get(news, "started") != NULL) {
        if (running->command->feed != NULL && !g_cancellable_is_cancelled(running->started))
            add_chore(running, (Chore){ .work = send_input });
        g_cancellable_cancel(running->started);
    } else if (kerf_json_get(news, "settled") != NULL) {
        g_hash_table_remove(running->questions, question);
    } else if (kerf_json_get(news, "reach") != NULL && running->command->judge != NULL) {
        GCancellable *withdrawn = g_cancellable_new();
        g_hash_table_insert(running->questions, question, g_object_ref(withdrawn));
        add_chore(running, (Chore){ judge, kerf_json_copy(news), withdrawn });
    } else {
        deliver(running, news);
        if (question == NULL)
            return TRUE;
        cJSON *answer = kerf_json_pick(news, "question", NULL);
        kerf_json_set(answer, "secret", running->sift != NULL ? sift(running, news) : NULL);
        add_chore(running, (Chore){ send_answer, .value = answer });
    }
    return TRUE;
}

static void
withdraw(gpointer withdrawn)
{
    g_cancellable_cancel(withdrawn);
    g_object_unref(withdrawn);
}

static cJSON *
describe(const KerfCommand *command, const char *id)
{
    cJSON *body = kerf_json_object(
        "id", kerf_json_string(id), "argv", kerf_codec_strv(command->argv), "cwd",
        kerf_codec_name(command->cwd), "env", kerf_codec_strv(command->env), "timeout_ms",
        kerf_json_int(command->timeout_ms), "read_only", kerf_json_bool(command->read_only),
        "outside", kerf_json_bool(command->outside), "layers", kerf_codec_strv(command->layers),
        "withheld", kerf_codec_strv(command->withheld), "frozen", kerf_codec_strv(command->frozen),
        "masked", kerf_codec_strv(command->masked), "network",
        kerf_json_bool(command->judge != NULL), "feed", kerf_json_bool(command->feed != NULL),
        "isolated_mb", kerf_json_int(command->isolated_mb), NULL);
    if (command->input != NULL)
        kerf_json_set(body, "input",
                      kerf_codec_bytes(g_bytes_get_data(command->input, NULL),
                                       g_bytes_get_size(command->input)));
    return body;
}

static cJSON *
follow(Running *running, GCancellable *cancellable, GError **error)
{
    gulong handler =
        cancellable != NULL
            ? g_cancellable_connect(cancellable, G_CALLBACK(on_cancelled), running, NULL)
            : 0;
    KerfLinkRequest request = { running->sift != NULL ? "/api/command/stage" : "/api/command/run",
                                describe(running->command, running->id), .on_news = on_news,
                                .data = running };
    cJSON *result = kerf_link_call(running->link, request, running->hang_up, error);
    g_cancellable_disconnect(cancellable, handler);
    return result;
}

static cJSON *
as_cancelled(void)
{
    return kerf_json_object(
        "exit", kerf_codec_exit((KerfExit){ KERF_END_CANCELLED, .code = 128 + SIGTERM }), "changes",
        cJSON_CreateArray(), NULL);
}

cJSON *
kerf_running_await(KerfLink *link, const KerfCommand *command, KerfSiftFunc sifter, gpointer data,
                   GCancellable *cancellable, GError **error)
{
    if (g_cancellable_is_cancelled(cancellable))
        return as_cancelled();
    g_autofree char *id = g_uuid_string_random();
    g_autoptr(GCancellable) started = g_cancellable_new(), over = g_cancellable_new();
    g_autoptr(GCancellable) hang_up = g_cancellable_new();
    Running running = { link,    command,
                        sifter,  data,
                        id,      NULL,
                        started, over,
                        hang_up, .questions = g_hash_table_new_full(NULL, NULL, NULL, withdraw) };
    running.chores = g_thread_pool_new(do_chore, &running, -1, FALSE, NULL);
    g_autoptr(GError) fault = NULL;
    cJSON *result = follow(&running, cancellable, &fault);
    g_cancellable_cancel(over);
    g_hash_table_unref(running.questions);
    g_thread_pool_free(running.chores, FALSE, TRUE);

    if (result != NULL) {
        if (running.stopped)
            kerf_json_set(kerf_json_get(result, "exit"), "end", kerf_json_string("stopped"));
        return result;
    }
    if (g_cancellable_is_cancelled(cancellable))
        return as_cancelled();
    if (fault->code == KERF_ERROR_CANCELLED) {
        g_clear_error(&fault);
        kerf_fail(&fault, KERF_ERROR_FAILED, "Lost the link to %s.", kerf_link_url(link));
    }
    gboolean broke_off =
        g_cancellable_is_cancelled(started) && !g_str_has_prefix(fault->message, KERF_NOT_STARTED);
    kerf_fail(error, fault->code, "%s%s", fault->message,
              !broke_off       ? ""
              : sifter != NULL ? " That ends the command, and none of its changes are kept."
                               : " That ends the command, which may have done part of its work.");
    return NULL;
}
