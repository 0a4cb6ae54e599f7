#include "agent/jobs.h"

#include "agent/job.h"
#include "base/error.h"
#include "base/text.h"

#define OWNER "kerf.jobs"

enum { MOST_RUNNING = 16, MOST_KEPT = 32, ID_LENGTH = 40 };

struct KerfJobs {
    const KerfAgent *agent;
    GMutex lock;
    GPtrArray *all; /* oldest first */
    gint64 serial;
    guint starting;
    gboolean reconciled; /* for the agent's own thread */
};

KerfJobs *
kerf_jobs_new(const KerfAgent *agent)
{
    KerfJobs *jobs = g_new(KerfJobs, 1);
    *jobs =
        (KerfJobs){ agent, .all = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_job_unref) };
    g_mutex_init(&jobs->lock);
    return jobs;
}

void
kerf_jobs_free(KerfJobs *jobs)
{
    for (guint i = 0; i < jobs->all->len; i++)
        kerf_job_stop(jobs->all->pdata[i], FALSE);
    g_ptr_array_unref(jobs->all);
    g_mutex_clear(&jobs->lock);
    g_free(jobs);
}

static KerfJob *
find(KerfJobs *jobs, const char *id)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&jobs->lock);
    for (guint i = 0; i < jobs->all->len; i++) {
        if (g_str_equal(kerf_job_id(jobs->all->pdata[i]), id))
            return kerf_job_ref(jobs->all->pdata[i]);
    }
    return NULL;
}

gboolean
kerf_jobs_stop(KerfJobs *jobs, const char *id)
{
    g_autoptr(KerfJob) job = find(jobs, id);
    gboolean runs = job != NULL && kerf_job_is_running(job);
    if (runs)
        kerf_job_stop(job, TRUE);
    return runs;
}

static char *
list(KerfJobs *jobs, gboolean (*wanted)(KerfJob *job))
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&jobs->lock);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < jobs->all->len; i++) {
        g_autofree char *line =
            wanted(jobs->all->pdata[i]) ? kerf_job_describe(jobs->all->pdata[i]) : NULL;
        if (line != NULL)
            g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", line);
    }
    return g_string_free(text, text->len == 0);
}

char *
kerf_jobs_print(KerfJobs *jobs)
{
    return list(jobs, kerf_job_is_running);
}

/* The history has the ids of those that run as far as the model knows. Returns a line for each that
 * this kerf never had, and takes out those and the ended. */
static char *
reconcile(KerfJobs *jobs)
{
    KerfHistory *history = jobs->agent->history;
    g_autoptr(cJSON) believed = kerf_history_state(history, OWNER, "running"),
                     running = cJSON_CreateArray();
    GString *lost = g_string_new(NULL);
    KERF_JSON_FOREACH(id, believed) {
        g_autoptr(KerfJob) job = cJSON_IsString(id) ? find(jobs, id->valuestring) : NULL;
        if (job == NULL && cJSON_IsString(id) && !jobs->reconciled)
            g_string_append_printf(lost, "%s ended when kerf was closed.\n", id->valuestring);
        else if (job != NULL && kerf_job_is_running(job))
            cJSON_AddItemToArray(running, kerf_json_copy(id));
    }
    if (cJSON_GetArraySize(running) != cJSON_GetArraySize(believed))
        kerf_history_set_state(history, OWNER, "running", g_steal_pointer(&running));
    jobs->reconciled = TRUE;
    return g_string_free(lost, FALSE);
}

char *
kerf_jobs_news(KerfJobs *jobs)
{
    g_autofree char *lost = reconcile(jobs), *ended = list(jobs, kerf_job_take_ending);
    if (*lost == '\0' && ended == NULL)
        return NULL;
    return g_strchomp(g_strconcat("Background commands have ended.\n", lost, ended,
                                  "\nget_command_output has their output.", NULL));
}

/* Returns the new one's id, which no earlier run of this session has used. */
static char *
make_room(KerfJobs *jobs, GError **error)
{
    g_autoptr(cJSON) last = kerf_history_state(jobs->agent->history, OWNER, "last");
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&jobs->lock);
    guint running = jobs->starting;
    for (guint i = 0; i < jobs->all->len; i++) {
        if (kerf_job_is_running(jobs->all->pdata[i]))
            running++;
        else if (jobs->all->len >= MOST_KEPT && kerf_job_is_told(jobs->all->pdata[i]))
            g_ptr_array_remove_index(jobs->all, i--);
    }
    if (running >= MOST_RUNNING) {
        kerf_fail(error, KERF_ERROR_TOO_LARGE,
                  "%d commands run in the background already. Stop one with kill_command.",
                  MOST_RUNNING);
        return NULL;
    }
    jobs->starting++;
    jobs->serial = MAX(jobs->serial, cJSON_IsNumber(last) ? last->valueint : 0) + 1;
    return g_strdup_printf("job-%" G_GINT64_FORMAT, jobs->serial);
}

/* Takes `job`, which is NULL if it did not start. */
static void
enrol(KerfJobs *jobs, KerfJob *job)
{
    KerfHistory *history = jobs->agent->history;
    g_autoptr(cJSON) id = job != NULL ? kerf_json_string(kerf_job_id(job)) : NULL;
    g_mutex_lock(&jobs->lock);
    gint64 serial = jobs->serial;
    jobs->starting--;
    if (job != NULL)
        g_ptr_array_add(jobs->all, job);
    g_mutex_unlock(&jobs->lock);
    if (job == NULL)
        return;
    g_autoptr(GRecMutexLocker) hold = kerf_history_hold(history);
    g_autoptr(cJSON) running = kerf_history_state(history, OWNER, "running");
    cJSON *ids = cJSON_IsArray(running) ? g_steal_pointer(&running) : cJSON_CreateArray();
    cJSON_AddItemToArray(ids, g_steal_pointer(&id));
    kerf_history_set_state(history, OWNER, "running", ids);
    kerf_history_set_state(history, OWNER, "last", kerf_json_int(serial));
}

static cJSON *
serve_start(const KerfServiceRequest *request, gpointer data, GError **error)
{
    KerfJobs *jobs = data;
    g_autofree char *id = make_room(jobs, error);
    if (id == NULL)
        return NULL;
    KerfJob *job = kerf_job_start(jobs->agent, id, request, error);
    enrol(jobs, job);
    return job != NULL ? kerf_json_object("job", kerf_json_string(id), NULL) : NULL;
}

static KerfJob *
find_requested(KerfJobs *jobs, const KerfServiceRequest *request, GError **error)
{
    const char *id = kerf_json_get_string(request->params, "job", NULL);
    KerfJob *job = find(jobs, id);
    if (job != NULL)
        return job;
    g_autofree char *shown = kerf_text_headline(id, ID_LENGTH), *running = kerf_jobs_print(jobs);
    kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is no background command \"%s\". %s", shown,
              running != NULL ? running : "None is running.");
    return NULL;
}

static cJSON *
serve_read(const KerfServiceRequest *request, gpointer jobs, GError **error)
{
    g_autoptr(KerfJob) job = find_requested(jobs, request, error);
    if (job == NULL)
        return NULL;
    kerf_job_wait(job, kerf_json_get_int(request->params, "wait_ms", 0),
                  request->caller->ticket->cancellable);
    return kerf_job_read(job, TRUE);
}

static cJSON *
serve_kill(const KerfServiceRequest *request, gpointer data, GError **error)
{
    KerfJobs *jobs = data;
    KerfTicket *ticket = request->caller->ticket;
    g_autoptr(KerfJob) job = kerf_gate_may_change(jobs->agent->gate, ticket, error)
                                 ? find_requested(jobs, request, error)
                                 : NULL;
    if (job == NULL)
        return NULL;
    gboolean was_running = kerf_job_is_running(job);
    kerf_job_stop(job, FALSE);
    kerf_job_wait(job, G_MAXINT, ticket->cancellable);
    cJSON *result = kerf_job_read(job, FALSE);
    kerf_json_set(result, "killed", kerf_json_bool(was_running));
    return result;
}

void
kerf_jobs_add_services(KerfAgent *agent)
{
    static const KerfService table[] = {
        { "process.start", KERF_MAY_EXECUTE, "command", serve_start },
        { "process.read", 0, "job", serve_read },
        { "process.kill", KERF_MAY_EXECUTE, "job", serve_kill },
    };
    kerf_services_add(kerf_registry_services(agent->registry), table, G_N_ELEMENTS(table),
                      agent->jobs);
}
