/* race-probe WAY [late]: one thread writes, and hands over to another in that way, which then
 * reads. With `late` it writes after it has handed over, which is a race. */
#include <gio/gio.h>
#include <stdlib.h>

static GMutex lock;
static GCond changed;
static gboolean ready;
static GAsyncQueue *queue;
static GThreadPool *pool;
static GMainContext *context;
static GCancellable *cancellable;

static GHashTable *shared;
static int written, seen; /* relaxed, so they keep the two in step and order nothing */

static void
await(const int *flag)
{
    while (!__atomic_load_n(flag, __ATOMIC_RELAXED))
        g_usleep(G_TIME_SPAN_MILLISECOND);
}

static gboolean
look(G_GNUC_UNUSED gpointer unused)
{
    await(&written);
    g_assert_true(g_hash_table_contains(shared, &shared));
    __atomic_store_n(&seen, TRUE, __ATOMIC_RELAXED);
    return G_SOURCE_REMOVE;
}

static void
look_in_pool(gpointer data, G_GNUC_UNUSED gpointer unused)
{
    look(data);
}

static gpointer
take(gpointer way)
{
    if (g_str_equal(way, "condition")) {
        g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
        while (!ready)
            g_cond_wait(&changed, &lock);
    } else if (g_str_equal(way, "queue")) {
        g_async_queue_pop(queue);
    } else if (g_str_equal(way, "cancellable")) {
        while (!g_cancellable_is_cancelled(cancellable))
            g_usleep(G_TIME_SPAN_MILLISECOND);
    } else {
        while (g_str_equal(way, "context") && !__atomic_load_n(&seen, __ATOMIC_RELAXED))
            g_main_context_iteration(context, TRUE);
        return NULL;
    }
    look(NULL);
    return NULL;
}

static void
give(const char *way)
{
    if (g_str_equal(way, "condition")) {
        g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
        ready = TRUE;
        g_cond_signal(&changed);
    } else if (g_str_equal(way, "queue")) {
        g_async_queue_push(queue, queue);
    } else if (g_str_equal(way, "cancellable")) {
        g_cancellable_cancel(cancellable);
    } else if (g_str_equal(way, "context")) {
        g_main_context_invoke(context, look, NULL);
    } else {
        g_thread_pool_push(pool, pool, NULL);
    }
}

int
main(int argc, char **argv)
{
    g_return_val_if_fail(argc > 1, EXIT_FAILURE);
    gboolean late = argc > 2;
    shared = g_hash_table_new(NULL, NULL);
    queue = g_async_queue_new();
    context = g_main_context_new();
    cancellable = g_cancellable_new();
    pool = g_thread_pool_new(look_in_pool, NULL, 1, TRUE, NULL);
    GThread *taker = g_thread_new("taker", take, argv[1]);
    if (late)
        give(argv[1]);
    g_hash_table_add(shared, &shared);
    __atomic_store_n(&written, TRUE, __ATOMIC_RELAXED);
    if (!late)
        give(argv[1]);
    await(&seen);
    g_thread_join(taker);
    g_thread_pool_free(pool, FALSE, TRUE);
    return EXIT_SUCCESS;
}
