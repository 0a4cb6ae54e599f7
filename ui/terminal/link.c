#include "terminal/link.h"

#include "base/json.h"
#include "terminal/alarm.h"

enum { BATCH_INTERVAL = 33 * KERF_MS };

typedef struct {
    KerfReplyFunc on_reply;
    gpointer user_data;
} Query;

/* For the worker. Without a function, it is to open or close the link. */
typedef struct {
    KerfLink *link;
    KerfErrandFunc run;
    cJSON *request, *id;
    gboolean parts;
} Errand;

/* Counted: its owner holds it, and so does a delivery in progress. */
struct KerfLink {
    KerfLinkHandlers handlers;
    GHashTable *queries; /* by id */
    guint last_id;
    char *fatal;
    gboolean started;

    /* The worker's. */
    KerfConnectFunc connect;
    cJSON *options; /* NULL once it has tried to open */

    GMutex lock;    /* guards the rest; the engine is never called with it held */
    GSource *alarm; /* NULL once closed */
    const KerfSessionOps *ops;
    KerfSession *session;
    gboolean parted;
    GQueue commands, events;
    gint64 last_batch;
};

/* One thread, so that a session is closed before it can be opened again. */
static GThreadPool *worker;

static void
clear_link(gpointer data)
{
    KerfLink *link = data;
    g_queue_clear_full(&link->commands, (GDestroyNotify)cJSON_Delete);
    g_queue_clear_full(&link->events, (GDestroyNotify)cJSON_Delete);
    g_hash_table_unref(link->queries);
    g_free(link->fatal);
    cJSON_Delete(link->options);
    g_mutex_clear(&link->lock);
}

static void
post_event(cJSON *event, gpointer user_data)
{
    KerfLink *link = user_data;
    g_mutex_lock(&link->lock);
    /* Someone is waiting for a reply, and it comes no more often than they ask. */
    gboolean awaited = kerf_json_has_type(event, "reply");
    if ((link->events.length == 0 || awaited) && link->alarm != NULL)
        kerf_alarm_set(link->alarm, awaited ? 0 : link->last_batch + BATCH_INTERVAL);
    if (link->parted && !awaited)
        cJSON_Delete(event);
    else
        g_queue_push_tail(&link->events, event);
    g_mutex_unlock(&link->lock);
}

static void
open_session(KerfLink *link)
{
    g_autoptr(cJSON) options = g_steal_pointer(&link->options);
    g_autoptr(GError) error = NULL;
    link->ops = link->connect(&error);
    if (link->ops == NULL) {
        post_event(kerf_json_typed("fatal", "message", kerf_json_string(error->message), NULL),
                   link);
        return;
    }
    KerfSession *session = link->ops->open(options, post_event, link);
    g_mutex_lock(&link->lock);
    for (cJSON *command; (command = g_queue_pop_head(&link->commands)) != NULL;) {
        g_mutex_unlock(&link->lock);
        link->ops->send(session, command);
        g_mutex_lock(&link->lock);
    }
    link->session = session;
    g_mutex_unlock(&link->lock);
}

static void
run_errand(const Errand *errand)
{
    KerfLink *link = errand->link;
    g_autoptr(cJSON) request = errand->request;
    g_mutex_lock(&link->lock);
    KerfSession *session = errand->parts ? g_steal_pointer(&link->session) : NULL;
    g_mutex_unlock(&link->lock);
    if (session != NULL)
        link->ops->close(session);
    g_autoptr(GError) error = NULL;
    cJSON *result = errand->run(request, &error);
    post_event(kerf_json_typed("reply", "id", errand->id, "result", result, "error",
                               error != NULL ? kerf_json_error(error) : NULL, NULL),
               link);
}

/* Each link comes here first to be opened, and last to be closed. */
static void
work(gpointer data, G_GNUC_UNUSED gpointer user_data)
{
    g_autofree Errand *errand = data;
    KerfLink *link = errand->link;
    if (errand->run != NULL) {
        run_errand(errand);
        return;
    }
    if (link->options != NULL) {
        open_session(link);
        return;
    }
    if (link->session != NULL)
        link->ops->close(link->session);
    g_atomic_rc_box_release_full(link, clear_link);
}

static void
give_worker(Errand errand)
{
    g_thread_pool_push(worker, g_memdup2(&errand, sizeof errand), NULL);
}

static void
answer_query(KerfLink *link, const char *id, const cJSON *result, const char *error)
{
    const Query *found = g_hash_table_lookup(link->queries, id);
    if (found == NULL)
        return;
    Query query = *found;
    g_hash_table_remove(link->queries, id);
    query.on_reply(result, error, query.user_data);
}

static void
fail_queries(KerfLink *link)
{
    while (link->alarm != NULL && g_hash_table_size(link->queries) > 0) {
        g_autoptr(GList) ids = g_hash_table_get_keys(link->queries);
        answer_query(link, ids->data, NULL, link->fatal);
    }
}

static void
deliver(KerfLink *link, cJSON *event)
{
    if (kerf_json_has_type(event, "reply")) {
        const cJSON *result = kerf_json_get(event, "result");
        const char *error =
            kerf_json_get_string(kerf_json_get(event, "error"), "message", "There was no answer.");
        answer_query(link, kerf_json_get_string(event, "id", ""), result, result ? NULL : error);
        return;
    }
    if (kerf_json_has_type(event, "fatal") && link->fatal == NULL)
        link->fatal = g_strdup(kerf_json_get_string(event, "message", ""));
    link->handlers.event(event, link->handlers.user_data);
}

static void
deliver_batch(KerfLink *link)
{
    g_atomic_rc_box_acquire(link);
    g_mutex_lock(&link->lock);
    GQueue batch = link->events;
    g_queue_init(&link->events);
    link->last_batch = g_get_monotonic_time();
    g_mutex_unlock(&link->lock);

    for (GList *at = batch.head; at != NULL && link->alarm != NULL; at = at->next)
        deliver(link, at->data);
    g_queue_clear_full(&batch, (GDestroyNotify)cJSON_Delete);
    if (link->fatal != NULL)
        fail_queries(link);
    if (link->alarm != NULL)
        link->handlers.batch_end(link->handlers.user_data);
    g_atomic_rc_box_release_full(link, clear_link);
}

/* The first ring starts the worker, so that loading the engine does not hold up the first frame. */
static void
on_alarm(gpointer data)
{
    KerfLink *link = data;
    if (link->started) {
        deliver_batch(link);
        return;
    }
    link->started = TRUE;
    if (worker == NULL)
        worker = g_thread_pool_new(work, NULL, 1, TRUE, NULL);
    give_worker((Errand){ .link = link });
}

KerfLink *
kerf_link_open(KerfConnectFunc connect, const cJSON *options, const KerfLinkHandlers *handlers)
{
    KerfLink *link = g_atomic_rc_box_new0(KerfLink);
    link->handlers = *handlers;
    link->queries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    link->connect = connect;
    link->options = kerf_json_copy(options);
    link->alarm = kerf_alarm_new(on_alarm, link);
    g_mutex_init(&link->lock);
    kerf_alarm_set(link->alarm, 0);
    return link;
}

void
kerf_link_close(KerfLink *link)
{
    g_mutex_lock(&link->lock);
    g_clear_pointer(&link->alarm, kerf_alarm_free);
    g_mutex_unlock(&link->lock);
    if (link->started)
        give_worker((Errand){ .link = link });
    else
        g_atomic_rc_box_release_full(link, clear_link);
}

void
kerf_link_wait_closed(void)
{
    if (worker != NULL)
        g_thread_pool_free(g_steal_pointer(&worker), FALSE, TRUE);
}

void
kerf_link_send(KerfLink *link, cJSON *command)
{
    g_mutex_lock(&link->lock);
    KerfSession *session = link->parted ? NULL : link->session;
    if (session == NULL)
        g_queue_push_tail(&link->commands, command);
    g_mutex_unlock(&link->lock);
    if (session != NULL)
        link->ops->send(session, command);
}

/* Returns the id that the reply must have. */
static cJSON *
expect_reply(KerfLink *link, KerfReplyFunc on_reply, gpointer user_data)
{
    char *id = g_strdup_printf("%u", ++link->last_id);
    g_hash_table_insert(link->queries, id,
                        g_memdup2(&(Query){ on_reply, user_data }, sizeof(Query)));
    return kerf_json_string(id);
}

void
kerf_link_run_errand(KerfLink *link, KerfErrandFunc errand, cJSON *request, gboolean parts,
                     KerfReplyFunc on_reply, gpointer user_data)
{
    g_mutex_lock(&link->lock);
    link->parted |= parts;
    g_mutex_unlock(&link->lock);
    give_worker((Errand){ link, errand, request, expect_reply(link, on_reply, user_data), parts });
}

void
kerf_link_query(KerfLink *link, cJSON *query, KerfReplyFunc on_reply, gpointer user_data)
{
    kerf_json_set(query, "id", expect_reply(link, on_reply, user_data));
    kerf_link_send(link, query);
    if (link->fatal != NULL)
        kerf_alarm_set(link->alarm, 0);
}

static gboolean
is_for(G_GNUC_UNUSED gpointer id, gpointer query, gpointer user_data)
{
    return ((Query *)query)->user_data == user_data;
}

void
kerf_link_forget(KerfLink *link, gpointer user_data)
{
    g_hash_table_foreach_remove(link->queries, is_for, user_data);
}
