#include "base/chore.h"

typedef struct {
    GDestroyNotify run;
    gpointer data;
} Chore;

static GMutex lock;
static GCond none_left;
static GThreadPool *pool;
static guint left;

static void
work(gpointer data, gpointer unused G_GNUC_UNUSED)
{
    Chore *chore = data;
    chore->run(chore->data);
    g_free(chore);
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (--left == 0)
        g_cond_broadcast(&none_left);
}

void
kerf_chore_add(GDestroyNotify chore, gpointer data)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    /* An exclusive thread, since a shared one wakes later to retire. */
    if (pool == NULL)
        pool = g_thread_pool_new(work, NULL, 1, TRUE, NULL);
    left++;
    g_thread_pool_push(pool, g_memdup2(&(Chore){ chore, data }, sizeof(Chore)), NULL);
}

void
kerf_chores_wait(void)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    while (left > 0)
        g_cond_wait(&none_left, &lock);
}
