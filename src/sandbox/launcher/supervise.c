#include "supervise.h"

#include "../protocol.h"
#include "quota.h"
#include "report.h"

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { RUNNING = -1, SIGNALLED = 128, PEEK = WEXITED | WNOHANG | WNOWAIT };

/* Measuring a command takes at most a twentieth of a processor. */
enum { MEASURING_PAUSE_MS = 100, PAUSE_PER_MEASURING = 19 };

/* A server may idle for hours, so its pause grows to a quarter of the time that it has. */
enum { IDLING_PER_PAUSE = 4, LONGEST_PAUSE_MS = 5000 };

typedef struct {
    const Plan *plan; /* NULL if nothing is measured */
    bool is_server;
    long due, usage, grew_at;
} Meter;

static sigset_t supervised;

void
block_supervised_signals(void)
{
    sigemptyset(&supervised);
    sigaddset(&supervised, SIGCHLD);
    sigaddset(&supervised, SIGTERM);
    sigaddset(&supervised, SIGHUP);
    sigaddset(&supervised, SIGALRM);
    sigprocmask(SIG_BLOCK, &supervised, NULL);
}

void
follow_parent(int signal)
{
    must(prctl(PR_SET_PDEATHSIG, signal), "set the parent-death signal");
    /* getppid says nothing in a new pid namespace, but only kerf reads the report pipe. */
    struct pollfd report = { .fd = KERF_FD_REPORT };
    if (poll(&report, 1, 0) > 0 && (report.revents & POLLERR) != 0)
        _exit(EXIT_FAILURE);
}

/* Returns whether any children remain. */
static bool
reap(pid_t child, int *code)
{
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended == child)
            *code = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
    }
    return ended == 0;
}

/* A child that has only just been forked does not lead its group yet. */
static void
signal_all(pid_t child, pid_t everyone, int signal)
{
    if (kill(everyone, signal) < 0 && waitid(P_PID, child, &(siginfo_t){ 0 }, PEEK) == 0)
        kill(child, signal);
}

static void
begin_grace(pid_t child, pid_t everyone)
{
    signal_all(child, everyone, SIGTERM);
    kill(everyone, SIGCONT);
    struct itimerval grace = { .it_value = { KERF_GRACE_MS / 1000, KERF_GRACE_MS % 1000 * 1000 } };
    setitimer(ITIMER_REAL, &grace, NULL);
}

static long
milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Returns the next signal. Going past a limit is reported, and counts as SIGHUP. */
static int
await_signal(Meter *meter)
{
    if (meter->plan == NULL)
        return sigwaitinfo(&supervised, NULL);
    long left = meter->due - milliseconds(CLOCK_MONOTONIC);
    if (left > 0)
        return sigtimedwait(&supervised, NULL,
                            &(struct timespec){ left / 1000, left % 1000 * 1000000 });
    long began = milliseconds(CLOCK_THREAD_CPUTIME_ID), before = meter->usage;
    const char *limit = exceeded_limit(meter->plan, &meter->usage);
    long pause = (milliseconds(CLOCK_THREAD_CPUTIME_ID) - began) * PAUSE_PER_MEASURING;
    long now = milliseconds(CLOCK_MONOTONIC);
    if (meter->usage > before || !meter->is_server)
        meter->grew_at = now;
    long idle_pause = MIN((now - meter->grew_at) / IDLING_PER_PAUSE, LONGEST_PAUSE_MS);
    pause = MAX(pause, idle_pause);
    meter->due = now + MAX(pause, MEASURING_PAUSE_MS);
    if (limit == NULL)
        return 0;
    dprintf(KERF_FD_REPORT, "%s", limit);
    meter->plan = NULL;
    return SIGHUP;
}

int
supervise(pid_t child, pid_t everyone, const Plan *limited)
{
    int code = RUNNING;
    /* kerf gives a socket for input only to a server. */
    struct stat input;
    Meter meter = { limited, fstat(STDIN_FILENO, &input) == 0 && S_ISSOCK(input.st_mode),
                    .due = milliseconds(CLOCK_MONOTONIC) + MEASURING_PAUSE_MS };
    bool in_grace = false, others = true;
    /* A shell dies of SIGTERM at once, while its children may have lock files to remove. */
    while (code == RUNNING || (in_grace && others)) {
        int signal = await_signal(&meter);
        if (signal == SIGCHLD) {
            others = reap(child, &code);
        } else if (signal == SIGTERM && !in_grace) {
            begin_grace(child, everyone);
            in_grace = true;
        } else if (signal == SIGALRM || signal == SIGHUP) {
            signal_all(child, everyone, SIGKILL);
            in_grace = false;
        }
    }
    if (others)
        kill(everyone, SIGKILL);
    return code;
}

/* Returns whether there were any to kill. */
static bool
kill_children(void)
{
    FILE *list = fopen("/proc/thread-self/children", "re");
    if (list == NULL)
        return false;
    bool killed = false;
    char word[16];
    while (fscanf(list, "%15s", word) == 1) {
        pid_t child = (pid_t)strtol(word, NULL, 10);
        /* /proc may number processes for another pid namespace, so make sure that it is ours. */
        pid_t ended = waitpid(child, NULL, WNOHANG);
        if (ended == 0 && kill(child, SIGKILL) == 0)
            ended = waitpid(child, NULL, 0);
        killed |= ended > 0;
    }
    fclose(list);
    return killed;
}

void
kill_orphans(void)
{
    while (kill_children())
        continue;
}
