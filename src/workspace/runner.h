/* runner.h: runs a workspace's commands in the sandbox. Thread-safe. */
#pragma once

#include "workspace/allowance.h"

#include <gio/gio.h>

/* How the error for a command that could not be started begins. */
#define KERF_NOT_STARTED "The command did not start: "

typedef struct KerfRunner KerfRunner;

/* Receives bytes on the caller's thread: channel 1 is standard output or a file, 2 standard error.
 * A length of 0 says that a process has gone quiet. Returns FALSE to stop the source. */
typedef gboolean (*KerfBytesFunc)(int channel, const char *bytes, gsize length, gpointer data);

/* Decides on a connection, as in sandbox/network/route.h. A refusal is KERF_ERROR_DENIED. */
typedef gboolean (*KerfReachFunc)(const char *host, guint port, const char *address,
                                  const char *kind, GCancellable *ended, gpointer data,
                                  GError **error);

typedef struct {
    const char *const *argv; /* argv[0] is looked up on PATH */
    const char *cwd;         /* absolute; NULL for the workspace's root */
    const char *const *env;  /* NULL, or NAME=value pairs added to the allow-listed environment */
    gint64 timeout_ms;       /* 0 for none */
    gboolean read_only;      /* the workspace cannot be written either */
    gboolean outside;        /* it runs with no confinement, whatever the level */
    KerfBytesFunc on_output;
    gpointer data;
    /* NULL, or in turn a folder to stage and the folder with its layer. Only for the full level. */
    const char *const *layers;
    /* NULL, or paths that it cannot read, and that it cannot change. They exist. At the basic level
     * nothing can then be made in the folders above them. */
    const char *const *withheld, *const *frozen;
    const char *const *masked; /* those withheld that show as /dev/null, and not as a stand-in */
    KerfReachFunc judge;       /* NULL for no network. Only for the full level. */
    gpointer judge_data;
    GBytes *input;   /* its standard input; NULL for none */
    const int *feed; /* NULL, or a descriptor that is its standard input instead */
    /* 0, or the memory of an isolated program, as in docs/sandbox.md. Its argv[0] is canonical, and
     * it has a timeout, which leaves out the time that `on_output` takes. */
    gint64 isolated_mb;
} KerfCommand;

typedef enum {
    KERF_END_EXITED,
    KERF_END_TIMED_OUT,
    KERF_END_CANCELLED,
    KERF_END_STOPPED, /* by `on_output` */
} KerfEnd;

typedef struct {
    KerfEnd end;
    int code;          /* as a shell gives it: 127 if not found, 128 + N after signal N */
    const char *limit; /* "processes" or "memory" if it was killed at that limit, else NULL */
} KerfExit;

typedef struct {
    KerfSandboxLevel level;
    const char *name;
    char *reason;  /* sentences on why the level is lower than was wanted; NULL if it is not */
    char *advice;  /* with a reason: its cause and the cure, on lines, if they are known */
    char *warning; /* a sentence to show at the start, if commands will be hampered; or NULL */
} KerfSandboxState;

/* Whether commands run with no confinement, although the user wanted some. */
gboolean kerf_sandbox_is_lost(const KerfSandboxState *sandbox);

/* Probes the sandbox, which takes a few milliseconds. `root` is canonical. Takes `allowance`. */
KerfRunner *kerf_runner_new(const char *root, KerfAllowance *allowance);
void kerf_runner_free(KerfRunner *runner);

/* Borrowed from the runner. */
const KerfSandboxState *kerf_runner_sandbox(KerfRunner *runner);

/* Returns when the command's first process ends. Fails only if it could not be started: a timeout
 * or an abort is an ending, so that the caller keeps the output so far. */
gboolean kerf_runner_run(KerfRunner *runner, const KerfCommand *command, KerfExit *exit,
                         GCancellable *cancellable, GError **error);

typedef struct {
    guint port;      /* in the sandbox; 0 to change nothing */
    guint host_port; /* 0 for any that is free */
    gboolean stop;
} KerfForwarding;

/* Lets the host reach a port, or no longer. Returns the ports as in sandbox/network/forward.h. */
cJSON *kerf_runner_forward(KerfRunner *runner, KerfForwarding change, GError **error);

/* As in sandbox/policy.h. */
GStrv kerf_runner_folders(KerfRunner *runner);

/* Whether the absolute, canonical `path` is one of the credentials or kerf's own files that
 * commands cannot read. */
gboolean kerf_runner_hides(KerfRunner *runner, const char *path);

/* {environment, passed, hidden}. Of the variables that pass_env adds, it has only the names. */
cJSON *kerf_runner_describe(KerfRunner *runner);
