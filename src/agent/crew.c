#include "agent/crew.h"

#include "agent/tether.h"

enum { PLACES = 4 };

struct KerfCrew {
    GMutex lock;
    GCond moved;
    GQueue line;
    guint serial;
    GHashTable *running; /* their handles, by id */
};

KerfCrew *
kerf_crew_new(void)
{
    KerfCrew *crew = g_new0(KerfCrew, 1);
    g_mutex_init(&crew->lock);
    g_cond_init(&crew->moved);
    crew->running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
    return crew;
}

void
kerf_crew_free(KerfCrew *crew)
{
    g_hash_table_unref(crew->running);
    g_cond_clear(&crew->moved);
    g_mutex_clear(&crew->lock);
    g_free(crew);
}

void
kerf_crew_reserve(KerfCrew *crew, const KerfAuthor *call)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->lock);
    if (g_queue_find(&crew->line, call) == NULL)
        g_queue_push_tail(&crew->line, (gpointer)call);
}

void
kerf_crew_release(KerfCrew *crew, const KerfAuthor *call)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->lock);
    if (g_queue_remove(&crew->line, call))
        g_cond_broadcast(&crew->moved);
}

gboolean
kerf_crew_has_place(KerfCrew *crew, const KerfAuthor *call)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->lock);
    return g_queue_index(&crew->line, call) < PLACES;
}

void
kerf_crew_await_place(KerfCrew *crew, const KerfAuthor *call, GCancellable *cancellable)
{
    gulong handler = kerf_wake_on_cancel(cancellable, &crew->lock, &crew->moved);
    g_mutex_lock(&crew->lock);
    while (g_queue_index(&crew->line, call) >= PLACES && !g_cancellable_is_cancelled(cancellable))
        g_cond_wait(&crew->moved, &crew->lock);
    g_mutex_unlock(&crew->lock);
    g_cancellable_disconnect(cancellable, handler);
}

char *
kerf_crew_enrol(KerfCrew *crew, GCancellable *cancellable)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->lock);
    char *id = g_strdup_printf("task-%u", ++crew->serial);
    g_hash_table_insert(crew->running, g_strdup(id), g_object_ref(cancellable));
    return id;
}

void
kerf_crew_strike_off(KerfCrew *crew, const char *id)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->lock);
    g_hash_table_remove(crew->running, id);
}

gboolean
kerf_crew_stop(KerfCrew *crew, const char *id)
{
    g_mutex_lock(&crew->lock);
    GCancellable *found = g_hash_table_lookup(crew->running, id);
    g_autoptr(GCancellable) cancellable = found != NULL ? g_object_ref(found) : NULL;
    g_mutex_unlock(&crew->lock);
    g_cancellable_cancel(cancellable); /* Its handlers take the lock. */
    return cancellable != NULL;
}
