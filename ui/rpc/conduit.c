#include "rpc/conduit.h"

/* Past this the session waits, so that a peer that reads slowly costs no memory. */
enum { MOST_WAITING = 256 };

struct KerfConduit {
    GSource source;
    const KerfSessionOps *engine;
    KerfSession *session;
    KerfConduitFunc *on_event;
    gpointer data;

    GMutex lock; /* for the rest */
    GCond has_room;
    GQueue events;
    gboolean closing;
};

static void
enqueue(cJSON *event, gpointer data)
{
    KerfConduit *conduit = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&conduit->lock);
    while (conduit->events.length >= MOST_WAITING && !conduit->closing)
        g_cond_wait(&conduit->has_room, &conduit->lock);
    g_queue_push_tail(&conduit->events, event);
    g_source_set_ready_time(&conduit->source, 0);
}

/* One event at a time, since its receiver may close the conduit. */
static gboolean
dispatch(GSource *source, GSourceFunc callback G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    KerfConduit *conduit = (KerfConduit *)source;
    g_mutex_lock(&conduit->lock);
    g_autoptr(cJSON) event = g_queue_pop_head(&conduit->events);
    if (conduit->events.length == 0)
        g_source_set_ready_time(source, -1);
    g_cond_signal(&conduit->has_room);
    g_mutex_unlock(&conduit->lock);
    if (event != NULL)
        conduit->on_event(event, conduit->data);
    return G_SOURCE_CONTINUE;
}

KerfConduit *
kerf_conduit_open(const KerfSessionOps *engine, const cJSON *options, KerfConduitFunc *on_event,
                  gpointer data)
{
    static GSourceFuncs funcs = { .dispatch = dispatch };
    KerfConduit *conduit = (KerfConduit *)g_source_new(&funcs, sizeof(KerfConduit));
    conduit->engine = engine;
    conduit->on_event = on_event;
    conduit->data = data;
    g_mutex_init(&conduit->lock);
    g_cond_init(&conduit->has_room);
    g_source_attach(&conduit->source, NULL);
    conduit->session = engine->open(options, enqueue, conduit);
    return conduit;
}

void
kerf_conduit_send(KerfConduit *conduit, cJSON *command)
{
    conduit->engine->send(conduit->session, command);
}

void
kerf_conduit_close(KerfConduit *conduit)
{
    g_mutex_lock(&conduit->lock);
    conduit->closing = TRUE;
    g_cond_signal(&conduit->has_room);
    g_mutex_unlock(&conduit->lock);
    conduit->engine->close(conduit->session);

    g_queue_clear_full(&conduit->events, (GDestroyNotify)cJSON_Delete);
    g_cond_clear(&conduit->has_room);
    g_mutex_clear(&conduit->lock);
    g_source_destroy(&conduit->source);
    g_source_unref(&conduit->source);
}
