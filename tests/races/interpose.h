/* interpose.h: what the stand-ins for GLib's functions share.
 *
 * GLib orders threads with futexes and atomics that ThreadSanitizer cannot see, as GLib is not
 * built with it. Each stand-in calls the real function and declares the order that it promises. */
#pragma once

#include <dlfcn.h>
#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>

/* GLib's own function. The address is kept with relaxed atomics, which order nothing. */
#define REAL(name)                                                                                 \
    ({                                                                                             \
        static void *kept;                                                                         \
        void *found = __atomic_load_n(&kept, __ATOMIC_RELAXED);                                    \
        if (found == NULL)                                                                         \
            __atomic_store_n(&kept, found = dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED);            \
        (__typeof__(&(name)))found;                                                                \
    })

/* The sanitizer has these, but no header for them. They hide reads as well. */
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

static inline void
end_unwatched(G_GNUC_UNUSED const int *scope)
{
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

/* The rest of the block is GLib's bookkeeping, under a lock that it takes without passing through
 * the stand-ins. It must run none of kerf's code. */
#define UNWATCHED                                                                                  \
    __attribute__((cleanup(end_unwatched))) G_GNUC_UNUSED const int unwatched =                    \
        (AnnotateIgnoreWritesBegin(__FILE__, __LINE__), 0)
