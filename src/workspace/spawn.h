/* spawn.h: starts the launcher. Every process that kerf starts is one, or the child of one. */
#pragma once

#include <glib.h>

/* What the launcher gets as descriptors 1 to 5, and 0. -1 stands for /dev/null. */
typedef struct {
    int out, err, report, session, ended, in;
} KerfChildFds;

typedef struct {
    GPid pid;
    int pidfd; /* readable once the process has ended */
} KerfChild;

/* `program` is a descriptor of the executable. The child has its own session, default signal
 * handling and no other descriptors. */
gboolean kerf_spawn(int program, char **argv, char **environment, KerfChildFds fds,
                    KerfChild *child, GError **error);

/* Waits, closes the pidfd, and returns the status as a shell gives it. */
int kerf_child_reap(KerfChild *child);

/* The same, without waiting or a status. */
void kerf_child_reap_later(const KerfChild *child);

/* What the launcher wrote to its report pipe, or NULL if it wrote nothing. */
char *kerf_child_read_report(int fd);

/* Does nothing if `*fd` is -1, which it is afterwards. */
void kerf_close(int *fd);
