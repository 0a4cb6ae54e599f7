/* counts.c: reference counts. Whoever frees a thing comes after all who have let go of it. */
#include "interpose.h"

static _Thread_local GDestroyNotify clear_box;

static void
clear_last(gpointer box)
{
    __tsan_acquire(box);
    if (clear_box != NULL)
        clear_box(box);
}

void
g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    __tsan_release(mem_block);
    clear_box = clear_func;
    REAL(g_atomic_rc_box_release_full)(mem_block, clear_last);
}

void
g_atomic_rc_box_release(gpointer mem_block)
{
    g_atomic_rc_box_release_full(mem_block, NULL);
}

/* These do not tell who is last, so each comes after those before it. */
#define COUNTED(name, type, parameter)                                                             \
    void name(type parameter)                                                                      \
    {                                                                                              \
        if ((parameter) != NULL) {                                                                 \
            __tsan_acquire(parameter);                                                             \
            __tsan_release(parameter);                                                             \
        }                                                                                          \
        REAL(name)(parameter);                                                                     \
    }

COUNTED(g_array_unref, GArray *, array)
COUNTED(g_async_queue_unref, GAsyncQueue *, queue)
COUNTED(g_bytes_unref, GBytes *, bytes)
COUNTED(g_hash_table_unref, GHashTable *, hash_table)
COUNTED(g_object_unref, gpointer, object)
COUNTED(g_ptr_array_unref, GPtrArray *, array)
