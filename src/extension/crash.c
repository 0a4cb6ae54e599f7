#include "extension/crash.h"

#include "base/paths.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FRAMES = 64, SPARE_STACK = 64 * 1024 };

typedef struct Watched {
    const void *base;
    const char *mark;
    struct Watched *next;
} Watched;

static const int fatal_signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP };
static struct sigaction replaced[NSIG];
static Watched *watched; /* only ever added to, so that a signal handler can walk it */
static _Thread_local const char *blamed;

const char *
kerf_crash_mark_for(const char *library)
{
    struct stat status = { 0 };
    (void)stat(library, &status);
    g_autofree char *canonical = g_canonicalize_filename(library, NULL);
    g_autofree char *identity =
        g_strdup_printf("%s %ld.%ld %ld", canonical, (long)status.st_mtim.tv_sec,
                        status.st_mtim.tv_nsec, (long)status.st_size);
    g_autofree char *key = kerf_path_workspace_key(identity);
    g_autofree char *name = g_strconcat("crashed/", key, NULL), *path = kerf_path_state(name);
    return g_intern_string(path);
}

static const char *
mark_of_innermost_plugin(void)
{
    void *frames[FRAMES];
    int count = backtrace(frames, FRAMES);
    for (int i = 0; i < count; i++) {
        Dl_info place;
        const Watched *one = dladdr(frames[i], &place) ? g_atomic_pointer_get(&watched) : NULL;
        for (; one != NULL; one = one->next) {
            if (one->base == place.dli_fbase)
                return one->mark;
        }
    }
    return KERF_CRASH_OWN;
}

static void
leave_mark(const char *mark)
{
    char folder[PATH_MAX] = "";
    for (gsize i = 0; mark[i] != '\0' && i < sizeof folder - 1; i++) {
        if (mark[i] == '/')
            mkdir(folder, 0700);
        folder[i] = mark[i];
    }
    int fd = open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
}

static void
catch_fatal(int number, siginfo_t *info, G_GNUC_UNUSED void *context)
{
    sigaction(number, &replaced[number], NULL);
    gboolean sent = info->si_code <= 0;
    if (!sent || info->si_pid == getpid())
        leave_mark(blamed != NULL ? blamed : mark_of_innermost_plugin());
    /* A faulting instruction runs again by itself. */
    if (sent || number == SIGTRAP)
        (void)raise(number);
}

static gpointer
catch_signals(G_GNUC_UNUSED gpointer unused)
{
    struct sigaction fatal = { .sa_sigaction = catch_fatal, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    for (gsize i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &fatal, &replaced[fatal_signals[i]]);
    return NULL;
}

static void
drop_spare_stack(gpointer memory)
{
    sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
    g_free(memory);
}

/* Without it, no handler could run after endless recursion. */
static void
ensure_spare_stack(void)
{
    static GPrivate spare = G_PRIVATE_INIT(drop_spare_stack);
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    g_private_set(&spare, g_malloc(SPARE_STACK));
    sigaltstack(&(stack_t){ .ss_sp = g_private_get(&spare), .ss_size = SPARE_STACK }, NULL);
}

const char *
kerf_crash_blame(const char *mark)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, catch_signals, NULL);
    const char *before = blamed;
    if (before == NULL)
        ensure_spare_stack();
    blamed = mark;
    return before;
}

void
kerf_crash_watch(const void *symbol, const char *mark)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Dl_info place;
    if (dladdr(symbol, &place) == 0)
        return;
    for (const Watched *one = watched; one != NULL; one = one->next) {
        if (one->base == place.dli_fbase)
            return;
    }
    Watched *added = g_memdup2(&(Watched){ place.dli_fbase, mark, watched }, sizeof(Watched));
    g_atomic_pointer_set(&watched, added);
}
