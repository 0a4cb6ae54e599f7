/* handovers.c: the ways in which GLib passes work from one thread to another. Each orders only
 * the thread that gives before the one that takes. */
#include "interpose.h"

void
g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    __tsan_release(queue);
    UNWATCHED;
    REAL(g_async_queue_push)(queue, data);
}

void
g_async_queue_push_front(GAsyncQueue *queue, gpointer item)
{
    __tsan_release(queue);
    UNWATCHED;
    REAL(g_async_queue_push_front)(queue, item);
}

static gpointer
taken(GAsyncQueue *queue, gpointer item)
{
    if (item != NULL)
        __tsan_acquire(queue);
    return item;
}

gpointer
g_async_queue_pop(GAsyncQueue *queue)
{
    UNWATCHED;
    return taken(queue, REAL(g_async_queue_pop)(queue));
}

gpointer
g_async_queue_try_pop(GAsyncQueue *queue)
{
    UNWATCHED;
    return taken(queue, REAL(g_async_queue_try_pop)(queue));
}

gpointer
g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    UNWATCHED;
    return taken(queue, REAL(g_async_queue_timeout_pop)(queue, timeout));
}

typedef struct {
    GFunc func;
    gpointer user_data;
    char given, finished; /* addresses to order by */
} Pool;

static void
work(gpointer data, gpointer user_data)
{
    Pool *pool = user_data;
    __tsan_acquire(&pool->given);
    pool->func(data, pool->user_data);
    __tsan_release(&pool->finished);
}

GThreadPool *
g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive,
                  GError **error)
{
    UNWATCHED;
    Pool *pool = g_memdup2(&(Pool){ .func = func, .user_data = user_data }, sizeof(Pool));
    return REAL(g_thread_pool_new)(work, pool, max_threads, exclusive, error);
}

gboolean
g_thread_pool_push(GThreadPool *pool, gpointer data, GError **error)
{
    UNWATCHED;
    __tsan_release(&((Pool *)pool->user_data)->given);
    return REAL(g_thread_pool_push)(pool, data, error);
}

void
g_thread_pool_free(GThreadPool *pool, gboolean immediate, gboolean wait_)
{
    UNWATCHED;
    Pool *ours = pool->user_data;
    REAL(g_thread_pool_free)(pool, immediate, wait_);
    if (wait_) {
        __tsan_acquire(&ours->finished);
        g_free(ours);
    }
}

typedef struct {
    GSourceFunc repeated; /* or NULL */
    GSourceOnceFunc once;
    gpointer data;
} Errand;

static Errand *
give(Errand errand)
{
    Errand *given = g_memdup2(&errand, sizeof errand);
    __tsan_release(given);
    return given;
}

static gboolean
run(gpointer data)
{
    __tsan_acquire(data);
    const Errand *errand = data;
    if (errand->repeated != NULL)
        return errand->repeated(errand->data);
    errand->once(errand->data);
    return G_SOURCE_REMOVE;
}

/* GLib would also run it on the spot if this thread could take the context, which in kerf none can.
 */
void
g_main_context_invoke(GMainContext *context, GSourceFunc function, gpointer data)
{
    if (g_main_context_is_owner(context)) {
        REAL(g_main_context_invoke)(context, function, data);
        return;
    }
    Errand *errand = give((Errand){ .repeated = function, .data = data });
    UNWATCHED;
    g_autoptr(GSource) source = g_idle_source_new();
    g_source_set_priority(source, G_PRIORITY_DEFAULT);
    g_source_set_callback(source, run, errand, g_free);
    g_source_attach(source, context);
}

guint
g_idle_add_once(GSourceOnceFunc function, gpointer data)
{
    Errand *errand = give((Errand){ .once = function, .data = data });
    UNWATCHED;
    return g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, run, errand, g_free);
}

void
g_cancellable_cancel(GCancellable *cancellable)
{
    if (cancellable != NULL)
        __tsan_release(cancellable);
    REAL(g_cancellable_cancel)(cancellable);
}

gboolean
g_cancellable_is_cancelled(GCancellable *cancellable)
{
    gboolean cancelled = REAL(g_cancellable_is_cancelled)(cancellable);
    if (cancelled)
        __tsan_acquire(cancellable);
    return cancelled;
}
