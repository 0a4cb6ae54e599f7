#include "agent/tether.h"

typedef struct {
    GMutex *lock;
    GCond *cond;
} Sleepers;

static void
pass_on(GCancellable *parent G_GNUC_UNUSED, gpointer child)
{
    g_cancellable_cancel(child);
}

KerfTether
kerf_tether(GCancellable *parent, GCancellable *child)
{
    child = child != NULL ? g_object_ref(child) : g_cancellable_new();
    return (KerfTether){ parent, child,
                         g_cancellable_connect(parent, G_CALLBACK(pass_on), child, NULL) };
}

void
kerf_tether_clear(KerfTether *tether)
{
    if (tether->child == NULL)
        return;
    g_cancellable_disconnect(tether->parent, tether->handler);
    g_object_unref(g_steal_pointer(&tether->child));
}

static void
wake(GCancellable *cancellable G_GNUC_UNUSED, gpointer data)
{
    const Sleepers *sleepers = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(sleepers->lock);
    g_cond_broadcast(sleepers->cond);
}

gulong
kerf_wake_on_cancel(GCancellable *cancellable, GMutex *lock, GCond *cond)
{
    return g_cancellable_connect(cancellable, G_CALLBACK(wake),
                                 g_memdup2(&(Sleepers){ lock, cond }, sizeof(Sleepers)), g_free);
}
