#include "agent/job.h"

#include "agent/tether.h"
#include "base/output.h"
#include "base/text.h"
#include "extension/services.h"

enum { TITLE_LENGTH = 120 };

typedef enum { WAITING, RUNNING, EXITED, KILLED, FAILED } Status;

static const char *const status_names[] = {
    [WAITING] = "running", [RUNNING] = "running", [EXITED] = "exited",
    [KILLED] = "killed",   [FAILED] = "failed",
};

struct KerfJob {
    KerfAuthor author; /* first, so that the gate's word on its launch finds the job */
    char *id, *call_id, *title;
    cJSON *params;
    KerfTicket ticket;
    GThread *thread;

    GMutex output_lock;
    KerfOutput *output;

    /* For the rest. Never held over an event, whose receiver may abort, and so take it to wake. */
    GMutex lock;
    GCond changed;
    Status status;
    gboolean launched, told, stopped_by_user;
    gint64 began;
    cJSON *ending; /* as process.run gives it */
    GError *error;
};

static void
announce(const KerfJob *job, Status status, const cJSON *ending)
{
    gint64 code = kerf_json_get_int(ending, "exit_code", -1);
    const char *state = status == RUNNING  ? "running"
                        : status == KILLED ? "stopped"
                        : code == 0        ? "done"
                                           : "failed";
    kerf_history_emit(
        job->author.agent->history,
        kerf_json_typed("task", "task", kerf_json_string(job->id), "call_id",
                        kerf_json_string(job->call_id), "kind", kerf_json_string("command"),
                        "title", kerf_json_string(job->title), "state", kerf_json_string(state),
                        "exit_code", status == EXITED ? kerf_json_int(code) : NULL, NULL));
}

static void
on_launched(const KerfAuthor *author)
{
    KerfJob *job = (KerfJob *)author;
    announce(job, RUNNING, NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    job->author.job = job->id;
    job->launched = TRUE;
    job->status = RUNNING;
    job->began = g_get_monotonic_time();
    g_cond_broadcast(&job->changed);
}

static void
show(const char *text, gpointer data)
{
    const KerfJob *job = data;
    kerf_history_emit(job->author.agent->history,
                      kerf_json_typed("task_output", "task", kerf_json_string(job->id), "text",
                                      kerf_json_string(text), NULL));
}

static int
receive(int channel, const char *bytes, size_t length, void *data)
{
    KerfJob *job = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->output_lock);
    return kerf_output_receive(channel, bytes, length, job->output);
}

static gpointer
run(gpointer data)
{
    KerfJob *job = data;
    KerfCaller caller = { &job->ticket, .may = KERF_MAY_EXECUTE };
    GError *error = NULL;
    cJSON *ending =
        kerf_services_run_process(&(KerfServiceRequest){ &caller, job->params, receive, job },
                                  job->author.agent->gate, &error);

    g_mutex_lock(&job->output_lock);
    kerf_output_finish(job->output);
    g_mutex_unlock(&job->output_lock);
    Status status = ending == NULL                                                   ? FAILED
                    : g_str_equal(kerf_json_get_string(ending, "end", ""), "exited") ? EXITED
                                                                                     : KILLED;
    if (job->launched)
        announce(job, status, ending);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    job->ending = ending;
    job->error = error;
    job->status = status;
    g_cond_broadcast(&job->changed);
    return NULL;
}

/* Until then it is the call's, and ends with it. */
static gboolean
await_launch(KerfJob *job, GCancellable *cancellable)
{
    g_auto(KerfTether) tether = kerf_tether(cancellable, job->ticket.cancellable);
    job->thread = g_thread_new("kerf-job", run, job);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    while (job->status == WAITING)
        g_cond_wait(&job->changed, &job->lock);
    return job->launched;
}

KerfJob *
kerf_job_start(const KerfAgent *agent, const char *id, const KerfServiceRequest *request,
               GError **error)
{
    KerfTicket *call = request->caller->ticket;
    g_autoptr(KerfJob) job = g_atomic_rc_box_new0(KerfJob);
    job->id = g_strdup(id);
    job->call_id = g_strdup(call->call_id);
    job->title =
        kerf_text_headline(kerf_json_get_string(request->params, "command", ""), TITLE_LENGTH);
    job->params = kerf_json_copy(request->params);
    job->author = (KerfAuthor){ agent, .call_id = job->call_id };
    job->ticket =
        (KerfTicket){ job->call_id,           g_cancellable_new(),    .unproven = call->unproven,
                      .waived = call->waived, .author = &job->author, .read_only = call->read_only,
                      .launched = on_launched };
    job->output = kerf_output_new(show, job);
    g_mutex_init(&job->output_lock);
    g_mutex_init(&job->lock);
    g_cond_init(&job->changed);
    if (await_launch(job, call->cancellable))
        return g_steal_pointer(&job);
    call->denied = job->ticket.denied;
    g_propagate_error(error, g_steal_pointer(&job->error));
    return NULL;
}

static void
clear(gpointer data)
{
    KerfJob *job = data;
    g_cancellable_cancel(job->ticket.cancellable);
    g_thread_join(job->thread);
    g_object_unref(job->ticket.cancellable);
    kerf_ticket_clear(&job->ticket);
    kerf_output_free(job->output);
    cJSON_Delete(job->ending);
    cJSON_Delete(job->params);
    g_clear_error(&job->error);
    g_cond_clear(&job->changed);
    g_mutex_clear(&job->lock);
    g_mutex_clear(&job->output_lock);
    g_free(job->title);
    g_free(job->call_id);
    g_free(job->id);
}

KerfJob *
kerf_job_ref(KerfJob *job)
{
    return g_atomic_rc_box_acquire(job);
}

void
kerf_job_unref(KerfJob *job)
{
    g_atomic_rc_box_release_full(job, clear);
}

const char *
kerf_job_id(const KerfJob *job)
{
    return job->id;
}

gboolean
kerf_job_is_running(KerfJob *job)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    return job->status == RUNNING;
}

void
kerf_job_stop(KerfJob *job, gboolean by_user)
{
    g_mutex_lock(&job->lock);
    job->stopped_by_user |= by_user && job->status == RUNNING;
    g_mutex_unlock(&job->lock);
    g_cancellable_cancel(job->ticket.cancellable);
}

void
kerf_job_wait(KerfJob *job, gint64 milliseconds, GCancellable *cancellable)
{
    gint64 deadline =
        g_get_monotonic_time() + CLAMP(milliseconds, 0, G_MAXINT) * G_TIME_SPAN_MILLISECOND;
    gulong handler = kerf_wake_on_cancel(cancellable, &job->lock, &job->changed);
    g_mutex_lock(&job->lock);
    while (job->status == RUNNING && !g_cancellable_is_cancelled(cancellable) &&
           g_cond_wait_until(&job->changed, &job->lock, deadline))
        continue;
    g_mutex_unlock(&job->lock);
    g_cancellable_disconnect(cancellable, handler);
}

static char *
describe(const KerfJob *job)
{
    g_autofree char *what =
        job->status == RUNNING
            ? g_strdup_printf("has been running for %d s.",
                              (int)((g_get_monotonic_time() - job->began) / G_USEC_PER_SEC))
        : job->status == EXITED
            ? g_strdup_printf("exited with code %d.",
                              (int)kerf_json_get_int(job->ending, "exit_code", -1))
        : job->status == FAILED ? g_strconcat("failed. ", job->error->message, NULL)
        : job->stopped_by_user  ? g_strdup("was stopped by the user.")
        : g_str_equal(kerf_json_get_string(job->ending, "end", ""), "timed_out")
            ? g_strdup("was killed at its timeout.")
            : g_strdup("was killed.");
    return g_strdup_printf("%s (%s) %s", job->id, job->title, what);
}

char *
kerf_job_describe(KerfJob *job)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    return describe(job);
}

static void
take_output(KerfJob *job, cJSON *result)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->output_lock);
    g_autofree char *both = kerf_output_text(job->output, KERF_OUTPUT_BOTH);
    g_autofree char *unfinished = kerf_output_unfinished(job->output);
    g_autofree char *out = kerf_output_text(job->output, KERF_OUTPUT_OUT);
    g_autofree char *err = kerf_output_text(job->output, KERF_OUTPUT_ERR);
    kerf_json_set(result, "text", kerf_json_printf("%s%s", both, unfinished));
    kerf_json_set(result, "stdout", kerf_json_string(out));
    kerf_json_set(result, "stderr", kerf_json_string(err));
    kerf_output_forget(job->output);
}

cJSON *
kerf_job_read(KerfJob *job, gboolean output)
{
    g_mutex_lock(&job->lock);
    g_autofree char *report = describe(job);
    cJSON *result = kerf_json_object(
        "status", kerf_json_string(status_names[job->status]), "report", kerf_json_string(report),
        "exit_code",
        job->status == EXITED ? kerf_json_copy(kerf_json_get(job->ending, "exit_code")) : NULL,
        NULL);
    job->told = job->status != RUNNING;
    g_mutex_unlock(&job->lock);
    if (output)
        take_output(job, result);
    return result;
}

gboolean
kerf_job_take_ending(KerfJob *job)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    gboolean is_news = job->status != RUNNING && !job->told;
    job->told |= is_news;
    return is_news;
}

gboolean
kerf_job_is_told(KerfJob *job)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);
    return job->told;
}
