/* child.h: starts, awaits and stops the processes of a batch. Its callers have one thread, so they
 * may fork. */
#pragma once

#include <glib.h>

/* From here SIGINT, SIGTERM and SIGHUP only ask this process to stop. So does the closing of the
 * other end of `lifeline`, which is never read here, and may be -1. */
void kerf_child_watch(int lifeline);
gboolean kerf_child_stopping(void);

/* Ends early if this process is asked to stop. */
void kerf_child_pause(int ms);

/* Returns once `fd` can be read, or with FALSE when this process is first asked to stop. */
gboolean kerf_child_await(int fd);

/* These become the child's standard input, output and error. 0 is /dev/null for the first two, and
 * this process's own for the third. */
typedef struct {
    int in, out, err;
} KerfStreams;

/* The child has no terminal, and gets SIGINT if this process dies. Both return -1 on failure, which
 * kerf_child_wait accepts. Why a program could not be started is on its standard error. */
pid_t kerf_child_fork(KerfStreams streams);
pid_t kerf_child_spawn(const char *const *argv, KerfStreams streams);

/* Its exit status, as a shell would give it. If this process is asked to stop meanwhile, it closes
 * `*line`, or with NULL interrupts the child, and kills one that then takes too long. */
int kerf_child_wait(pid_t child, int *line);

/* The little that a program prints, without its last newline. The error is in its own words. */
char *kerf_child_capture(const char *const *argv, GError **error);

/* The line of the file `fd` that best says why a program failed; "" if there is none. */
char *kerf_child_complaint(int fd);

#define KERF_ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })
