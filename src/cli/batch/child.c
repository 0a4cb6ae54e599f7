#include "child.h"

#include "base/error.h"
#include "base/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_MS = 10 * 1000, TAIL = 16 * 1024, NOT_STARTED = 127, SIGNALLED = 128 };

static struct {
    int signals, lifeline;
    gboolean stopping;
} watch = { -1, -1, FALSE };

void
kerf_child_watch(int lifeline)
{
    sigset_t set;
    sigemptyset(&set);
    for (const int *number = (int[]){ SIGINT, SIGTERM, SIGHUP, SIGCHLD, 0 }; *number; number++)
        sigaddset(&set, *number);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGCHLD, SIG_DFL);
    watch.signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    watch.lifeline = lifeline;
    /* Under a git hook these name the user's own index and repository. */
    for (const char *const *name =
             KERF_ARGV("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                       "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES");
         *name != NULL; name++)
        g_unsetenv(*name);
}

/* Until anything happens. Returns whether `fd` can be read. */
static gboolean
doze(int fd, int timeout_ms)
{
    struct pollfd polled[] = { { fd, POLLIN, 0 },
                               { watch.stopping ? -1 : watch.lifeline, POLLRDHUP, 0 },
                               { watch.signals, POLLIN, 0 } };
    poll(polled, G_N_ELEMENTS(polled), timeout_ms);
    watch.stopping |= polled[1].revents != 0;
    for (struct signalfd_siginfo got; read(watch.signals, &got, sizeof got) > 0;)
        watch.stopping |= got.ssi_signo != SIGCHLD;
    return polled[0].revents != 0;
}

gboolean
kerf_child_stopping(void)
{
    doze(-1, 0);
    return watch.stopping;
}

void
kerf_child_pause(int ms)
{
    doze(-1, ms);
}

gboolean
kerf_child_await(int fd)
{
    for (gboolean before = watch.stopping, readable = FALSE; !readable;) {
        readable = doze(fd, -1);
        if (watch.stopping != before)
            return FALSE;
    }
    return TRUE;
}

pid_t
kerf_child_fork(KerfStreams streams)
{
    pid_t parent = getpid(), child = fork();
    if (child != 0)
        return child;
    setsid();
    g_auto(KerfFd) nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(streams.in > 0 ? streams.in : nothing, STDIN_FILENO);
    dup2(streams.out > 0 ? streams.out : nothing, STDOUT_FILENO);
    dup2(streams.err > 0 ? streams.err : STDERR_FILENO, STDERR_FILENO);
    signal(SIGINT, SIG_DFL); /* A shell's background job starts with it ignored. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (prctl(PR_SET_PDEATHSIG, SIGINT) != 0 || getppid() != parent)
        _exit(NOT_STARTED);
    return 0;
}

pid_t
kerf_child_spawn(const char *const *argv, KerfStreams streams)
{
    pid_t child = kerf_child_fork(streams);
    if (child != 0)
        return child;
    signal(SIGPIPE, SIG_DFL);
    execvp(argv[0], (char *const *)argv);
    dprintf(STDERR_FILENO, "Cannot run %s: %s.\n", argv[0], g_strerror(errno));
    _exit(NOT_STARTED);
}

int
kerf_child_wait(pid_t child, int *line)
{
    if (child < 0)
        return NOT_STARTED;
    int status = 0;
    gint64 deadline = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        gint64 now = g_get_monotonic_time() / 1000;
        if (watch.stopping && deadline == 0) {
            deadline = now + GRACE_MS;
            if (line != NULL) {
                kerf_fd_close(*line);
                *line = -1;
            } else if (kill(-child, SIGINT) != 0) {
                kill(child, SIGINT); /* It has no group yet. */
            }
        } else if (watch.stopping && now >= deadline) {
            kill(-child, SIGKILL);
        }
        doze(-1, now < deadline ? (int)(deadline - now) : -1);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

static char *
read_tail(int fd, off_t most)
{
    off_t size = MAX(lseek(fd, 0, SEEK_END), 0), length = MIN(size, most);
    g_autofree char *bytes = g_malloc(length + 1);
    gssize count = pread(fd, bytes, length, size - length);
    return g_strchomp(g_utf8_make_valid(bytes, MAX(count, 0)));
}

char *
kerf_child_complaint(int fd)
{
    g_autofree char *text = read_tail(fd, TAIL);
    /* git goes on with advice after its reason. */
    const char *fatal = strstr(text, "fatal: "), *last = strrchr(text, '\n');
    const char *line = fatal != NULL ? fatal + strlen("fatal: ") : last != NULL ? last + 1 : text;
    if (g_str_has_prefix(line, "kerf: "))
        line += strlen("kerf: ");
    return g_strndup(line, strcspn(line, "\r\n"));
}

char *
kerf_child_capture(const char *const *argv, GError **error)
{
    g_auto(KerfFd) out = memfd_create("out", MFD_CLOEXEC), err = memfd_create("err", MFD_CLOEXEC);
    int status = kerf_child_wait(kerf_child_spawn(argv, (KerfStreams){ 0, out, err }), NULL);
    if (status == 0)
        return read_tail(out, TAIL);
    g_autofree char *complaint = kerf_child_complaint(err);
    if (*complaint != '\0')
        kerf_fail(error, KERF_ERROR_FAILED, "%s", complaint);
    else
        kerf_fail(error, KERF_ERROR_FAILED, "%s ended with status %d.", argv[0], status);
    return NULL;
}
