#include "workspace/spawn.h"

#include "base/chore.h"
#include "base/error.h"
#include "base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM_FD 6
enum { FD_COUNT = PROGRAM_FD + 1, SIGNALLED = 128 };

typedef struct {
    char **argv, **environment;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    GPid pid;
    int failure;
} Request;

void
kerf_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void
spawn_on_io_thread(gpointer data)
{
    Request *request = data;
    request->failure =
        posix_spawn(&request->pid, "/proc/self/fd/" G_STRINGIFY(PROGRAM_FD), &request->actions,
                    &request->attributes, request->argv, request->environment);
}

static void
reset_signals_and_session(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
}

/* A source may have the number of another's target, so all go by way of numbers above both. */
static void
arrange_descriptors(posix_spawn_file_actions_t *actions, const int *sources)
{
    int spare = FD_COUNT;
    for (int fd = 0; fd < FD_COUNT; fd++)
        spare = MAX(spare, sources[fd] + 1);
    for (int fd = 0; fd < FD_COUNT; fd++) {
        if (sources[fd] >= 0)
            posix_spawn_file_actions_adddup2(actions, sources[fd], spare + fd);
        else
            posix_spawn_file_actions_addopen(actions, spare + fd, "/dev/null", O_RDWR, 0);
    }
    for (int fd = 0; fd < FD_COUNT; fd++)
        posix_spawn_file_actions_adddup2(actions, spare + fd, fd);
    posix_spawn_file_actions_addclosefrom_np(actions, FD_COUNT);
}

gboolean
kerf_spawn(int program, char **argv, char **environment, KerfChildFds fds, KerfChild *child,
           GError **error)
{
    Request request = { .argv = argv, .environment = environment };
    const int sources[FD_COUNT] = { fds.in,      fds.out,   fds.err, fds.report,
                                    fds.session, fds.ended, program };
    posix_spawn_file_actions_init(&request.actions);
    posix_spawnattr_init(&request.attributes);
    arrange_descriptors(&request.actions, sources);
    reset_signals_and_session(&request.attributes);
    kerf_io_call(spawn_on_io_thread, &request);
    posix_spawn_file_actions_destroy(&request.actions);
    posix_spawnattr_destroy(&request.attributes);

    errno = request.failure;
    if (errno == E2BIG)
        return kerf_fail(error, KERF_ERROR_TOO_LARGE,
                         "The command is too long for the system. Put it in a file and run that.");
    if (errno != 0)
        return kerf_fail_errno(error, "Cannot start %s", argv[0]);
    *child = (KerfChild){ request.pid, (int)syscall(SYS_pidfd_open, request.pid, 0) };
    if (child->pidfd >= 0)
        return TRUE;
    kerf_fail_errno(error, "Cannot watch %s", argv[0]);
    kill(child->pid, SIGKILL);
    kerf_child_reap(child);
    return FALSE;
}

int
kerf_child_reap(KerfChild *child)
{
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
    kerf_close(&child->pidfd);
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

static void
reap_and_free(gpointer child)
{
    kerf_child_reap(child);
    g_free(child);
}

void
kerf_child_reap_later(const KerfChild *child)
{
    kerf_chore_add(reap_and_free, g_memdup2(child, sizeof *child));
}

char *
kerf_child_read_report(int fd)
{
    char text[2 * PATH_MAX];
    gssize length = TEMP_FAILURE_RETRY(read(fd, text, sizeof text));
    return length > 0 ? g_utf8_make_valid(text, length) : NULL;
}
