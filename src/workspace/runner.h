/* runner.h: runs a workspace's commands in the sandbox. Thread-safe. */
#pragma once

#include <gio/gio.h>

typedef struct KerfRunner KerfRunner;

/* Receives bytes on the caller's thread: channel 1 is standard output or a file, 2 standard error.
 * A length of 0 says that a process has gone quiet. Returns FALSE to stop the source. */
typedef gboolean (*KerfBytesFunc)(int channel, const char *bytes, gsize length, gpointer data);

typedef struct {
    const char *const *argv; /* argv[0] is looked up on PATH */
    const char *cwd;         /* absolute; NULL for the workspace's root */
    const char *const *env;  /* NULL, or NAME=value pairs added to the allow-listed environment */
    gint64 timeout_ms;       /* 0 for none */
    gboolean read_only;      /* the workspace cannot be written either */
    KerfBytesFunc on_output;
    gpointer data;
} KerfCommand;

typedef enum {
    KERF_END_EXITED,
    KERF_END_TIMED_OUT,
    KERF_END_CANCELLED,
    KERF_END_STOPPED, /* by `on_output` */
} KerfEnd;

typedef struct {
    KerfEnd end;
    int code; /* as a shell gives it: 127 if not found, 128 + N after signal N */
} KerfExit;

typedef enum { KERF_SANDBOX_NONE, KERF_SANDBOX_FULL } KerfSandboxLevel;

typedef struct {
    KerfSandboxLevel level;
    const char *name;   /* "none" or "full" */
    const char *reason; /* why the level is lower than was wanted; NULL if it is not */
    const char
        *warning; /* a sentence to show at the start, if commands will be hampered; or NULL */
} KerfSandboxState;

/* Probes the sandbox, which takes a few milliseconds. `root` is canonical. */
KerfRunner *kerf_runner_new(const char *root, KerfSandboxLevel wanted);
void kerf_runner_free(KerfRunner *runner);

/* Borrowed from the runner. */
const KerfSandboxState *kerf_runner_sandbox(KerfRunner *runner);

/* Returns when the command's first process ends. Fails only if it could not be started: a timeout
 * or an abort is an ending, so that the caller keeps the output so far. */
gboolean kerf_runner_run(KerfRunner *runner, const KerfCommand *command, KerfExit *exit,
                         GCancellable *cancellable, GError **error);

/* Whether the absolute, canonical `path` is one of the credentials or kerf's own files that
 * commands cannot read. */
gboolean kerf_runner_hides(KerfRunner *runner, const char *path);
