/* locks.c: GLib's locks and one-time initialisers. Its recursive and read-write locks are
 * pthread's, which the sanitizer knows. */
#include "interpose.h"

void
g_mutex_lock(GMutex *mutex)
{
    __tsan_mutex_pre_lock(mutex, 0);
    REAL(g_mutex_lock)(mutex);
    __tsan_mutex_post_lock(mutex, 0, 0);
}

gboolean
g_mutex_trylock(GMutex *mutex)
{
    __tsan_mutex_pre_lock(mutex, __tsan_mutex_try_lock);
    gboolean locked = REAL(g_mutex_trylock)(mutex);
    __tsan_mutex_post_lock(mutex,
                           __tsan_mutex_try_lock | (locked ? 0 : __tsan_mutex_try_lock_failed), 0);
    return locked;
}

void
g_mutex_unlock(GMutex *mutex)
{
    __tsan_mutex_pre_unlock(mutex, 0);
    REAL(g_mutex_unlock)(mutex);
    __tsan_mutex_post_unlock(mutex, 0);
}

void
g_mutex_clear(GMutex *mutex)
{
    __tsan_mutex_destroy(mutex, 0);
    REAL(g_mutex_clear)(mutex);
}

static void
declare_unlocked(GMutex *mutex)
{
    __tsan_mutex_pre_unlock(mutex, 0);
    __tsan_mutex_post_unlock(mutex, 0);
}

static void
declare_locked(GMutex *mutex)
{
    __tsan_mutex_pre_lock(mutex, 0);
    __tsan_mutex_post_lock(mutex, 0, 0);
}

void
g_cond_wait(GCond *cond, GMutex *mutex)
{
    declare_unlocked(mutex);
    REAL(g_cond_wait)(cond, mutex);
    declare_locked(mutex);
}

gboolean
g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    declare_unlocked(mutex);
    gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    declare_locked(mutex);
    return signalled;
}

/* Parentheses keep GLib's macros of the same names away. */
/* clang-format off */
void
(g_bit_lock)(volatile gint *address, gint lock_bit)
{
    REAL(g_bit_lock)(address, lock_bit);
    __tsan_acquire((void *)address);
}

void
(g_bit_unlock)(volatile gint *address, gint lock_bit)
{
    __tsan_release((void *)address);
    REAL(g_bit_unlock)(address, lock_bit);
}

gboolean
(g_once_init_enter)(volatile void *location)
{
    UNWATCHED;
    gboolean first = REAL(g_once_init_enter)(location);
    __tsan_acquire((void *)location);
    return first;
}

/* The macro's fast path is an atomic load of `location`, which the sanitizer does see. */
void
(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    UNWATCHED;
    REAL(g_once_init_leave)(location, result);
}
/* clang-format on */

typedef struct {
    GOnce *once;
    GThreadFunc func;
    gpointer arg;
} Initialiser;

static gpointer
initialise(gpointer data)
{
    const Initialiser *initialiser = data;
    gpointer result = initialiser->func(initialiser->arg);
    __tsan_release((void *)&initialiser->once->status);
    return result;
}

gpointer
g_once_impl(GOnce *once, GThreadFunc func, gpointer arg)
{
    gpointer result = REAL(g_once_impl)(once, initialise, &(Initialiser){ once, func, arg });
    __tsan_acquire((void *)&once->status);
    return result;
}
