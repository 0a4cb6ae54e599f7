#include "workspace/relay.h"

#include "sandbox/protocol.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define NEVER G_MAXINT64

enum {
    CHUNK = 64 * 1024,
    QUIET_MS = 20,
    /* The launcher kills the command after the grace period. This is for a launcher that hangs. */
    BACKSTOP_MS = KERF_GRACE_MS + 2000,
};

/* The pipes' places are their channel numbers. */
enum { PROCESS, OUT, ERR, ENDED, CANCEL, PROXY, SOURCES = PROXY + KERF_PROXY_SOURCES };

typedef struct {
    const KerfCommand *command;
    KerfProxy *proxy;
    GPid pid;
    struct pollfd sources[SOURCES];
    KerfEnd end;
    gboolean listening;
    gint64 deadline, quiet_at; /* in milliseconds of the monotonic clock */
} Relay;

static gint64
now_ms(void)
{
    return g_get_monotonic_time() / 1000;
}

static void
stop(Relay *relay, KerfEnd end)
{
    if (relay->end != KERF_END_EXITED)
        return;
    relay->end = end;
    relay->deadline = now_ms() + BACKSTOP_MS;
    kill(relay->pid, SIGTERM);
}

static void
deliver(Relay *relay, int channel, const char *bytes, gsize length)
{
    const KerfCommand *command = relay->command;
    gint64 began = now_ms();
    if (relay->listening && !command->on_output(channel, bytes, length, command->data)) {
        relay->listening = FALSE;
        stop(relay, KERF_END_STOPPED);
    } else if (command->isolated_mb > 0 && relay->end == KERF_END_EXITED) {
        relay->deadline += now_ms() - began;
    }
}

/* Returns the number of bytes read, which is 0 at the end. */
static gsize
read_chunk(Relay *relay, int channel)
{
    char bytes[CHUNK];
    gssize length = TEMP_FAILURE_RETRY(read(relay->sources[channel].fd, bytes, sizeof bytes));
    if (length <= 0) {
        relay->sources[channel].fd = -1;
        return 0;
    }
    deliver(relay, channel, bytes, length);
    relay->quiet_at = now_ms() + QUIET_MS;
    return length;
}

/* Takes only what is in the pipe now: a process that could not be killed may hold it open. */
static void
drain(Relay *relay, int channel)
{
    int waiting = 0;
    ioctl(relay->sources[channel].fd, FIONREAD, &waiting);
    while (waiting > 0 && relay->sources[channel].fd >= 0)
        waiting -= (int)read_chunk(relay, channel);
}

/* Time spent waiting for the user's answer is not the command's. */
static gint64
deadline_of(const Relay *relay)
{
    if (relay->proxy == NULL || relay->end != KERF_END_EXITED || relay->deadline == NEVER)
        return relay->deadline;
    gint64 held = kerf_proxy_held_ms(relay->proxy);
    return held < 0 ? NEVER : relay->deadline + held;
}

static void
check_clocks(Relay *relay)
{
    gint64 now = now_ms();
    if (now >= relay->quiet_at) {
        relay->quiet_at = NEVER;
        deliver(relay, OUT, "", 0);
    }
    if (now < deadline_of(relay))
        return;
    if (relay->end == KERF_END_EXITED) {
        stop(relay, KERF_END_TIMED_OUT);
    } else {
        kill(relay->pid, SIGKILL);
        relay->deadline = NEVER;
    }
}

/* Returns FALSE once the process has ended. */
static gboolean
step(Relay *relay)
{
    gint64 deadline = deadline_of(relay), next = MIN(deadline, relay->quiet_at),
           left = next - now_ms();
    if (relay->proxy != NULL)
        kerf_proxy_prepare(relay->proxy, relay->sources + PROXY);
    if (poll(relay->sources, relay->proxy != NULL ? SOURCES : PROXY,
             next == NEVER ? -1 : (int)CLAMP(left, 0, G_MAXINT)) < 0)
        return TRUE;
    if (relay->sources[PROCESS].revents != 0 || relay->sources[ENDED].revents != 0)
        return FALSE;
    if (relay->sources[CANCEL].revents != 0) {
        relay->sources[CANCEL].fd = -1;
        stop(relay, KERF_END_CANCELLED);
    }
    for (int channel = OUT; channel <= ERR; channel++) {
        if (relay->sources[channel].revents != 0)
            read_chunk(relay, channel);
    }
    if (relay->proxy != NULL)
        kerf_proxy_dispatch(relay->proxy, relay->sources + PROXY);
    check_clocks(relay);
    return TRUE;
}

KerfExit
kerf_relay(KerfChild *child, KerfChildFds from, const KerfCommand *command, KerfProxy *proxy,
           GCancellable *cancellable)
{
    int cancel = g_cancellable_get_fd(cancellable);
    Relay relay = {
        .command = command,
        .proxy = proxy,
        .pid = child->pid,
        .sources = { [PROCESS] = { child->pidfd, POLLIN, 0 },
                     [OUT] = { from.out, POLLIN, 0 },
                     [ERR] = { from.err, POLLIN, 0 },
                     [ENDED] = { from.ended, POLLIN, 0 },
                     [CANCEL] = { cancel, POLLIN, 0 } },
        .end = KERF_END_EXITED,
        .listening = command->on_output != NULL,
        .deadline =
            command->timeout_ms > 0 ? now_ms() + MIN(command->timeout_ms, NEVER / 2) : NEVER,
        .quiet_at = NEVER,
    };
    while (step(&relay))
        continue;
    drain(&relay, OUT);
    drain(&relay, ERR);
    if (cancel >= 0)
        g_cancellable_release_fd(cancellable);
    guchar code = 0;
    if (read(from.ended, &code, 1) != 1)
        return (KerfExit){ .end = relay.end, .code = kerf_child_reap(child) };
    kerf_child_reap_later(child);
    return (KerfExit){ .end = relay.end, .code = code };
}
