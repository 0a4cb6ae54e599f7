#include "keys/child.h"

#include "base/error.h"
#include "base/fd.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_KB = 64 };

/* The thread that forks also waits, so the signal comes only if kerf dies. */
static void
detach(gpointer unused G_GNUC_UNUSED)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Until the process ends, not the pipe: an agent that it has started may hold that open. */
static gboolean
collect(const KerfSecretChild *child, GPid pid, int out, GString *output, GError **error)
{
    g_auto(KerfFd) ended = (int)syscall(SYS_pidfd_open, pid, 0);
    if (ended < 0)
        return kerf_fail_errno(error, "%s cannot be watched", child->name);
    struct pollfd fds[] = { { child->cancel, POLLIN, 0 },
                            { out, POLLIN, 0 },
                            { ended, POLLIN, 0 } };
    g_autoptr(GTimer) timer = g_timer_new();
    while (output->len <= MOST_KB << 10) {
        double left_ms = (child->timeout - g_timer_elapsed(timer, NULL)) * 1000;
        int ready = poll(fds, G_N_ELEMENTS(fds), (int)CLAMP(left_ms, 0, G_MAXINT));
        if (ready < 0 && errno == EINTR)
            continue;
        if (ready <= 0)
            return kerf_fail(error, KERF_ERROR_FAILED, "%s did not finish within %g s.",
                             child->name, child->timeout);
        if (fds[0].revents != 0)
            return kerf_fail(error, KERF_ERROR_CANCELLED, "It was aborted.");
        if (fds[1].revents == 0)
            return TRUE;
        char bytes[4096];
        gssize count = TEMP_FAILURE_RETRY(read(out, bytes, sizeof bytes));
        if (count > 0)
            g_string_append_len(output, bytes, count);
        else
            fds[1].fd = -1;
    }
    return kerf_fail(error, KERF_ERROR_TOO_LARGE, "%s printed over %d KB.", child->name, MOST_KB);
}

char *
kerf_secret_child_run(const KerfSecretChild *child, GError **error)
{
    g_autoptr(GBytes) input = g_bytes_new_static(child->input, strlen(child->input));
    g_auto(KerfFd) in = kerf_fd_sealed(input);
    if (in < 0) {
        kerf_fail_errno(error, "%s cannot be started", child->name);
        return NULL;
    }
    const char *folder = g_file_test(g_get_home_dir(), G_FILE_TEST_IS_DIR) ? g_get_home_dir() : "/";
    GPid pid;
    g_auto(KerfFd) out = -1;
    if (!g_spawn_async_with_pipes_and_fds(
            folder, child->argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
            detach, NULL, in, -1, -1, NULL, NULL, 0, &pid, NULL, &out, NULL, error))
        return NULL;

    g_autoptr(GString) output = g_string_new(NULL);
    gboolean finished = collect(child, pid, out, output, error);
    if (!finished)
        kill(-pid, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    if (finished && status != 0)
        kerf_fail(error, KERF_ERROR_FAILED, "%s ended with %s %d.", child->name,
                  WIFEXITED(status) ? "status" : "signal",
                  WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    return finished && status == 0 ? g_strdup(output->str) : NULL;
}
