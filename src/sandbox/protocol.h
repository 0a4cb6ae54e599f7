/* protocol.h: how kerf starts the launcher. Shared by both sides, so it includes nothing.
 *
 *   kerf-sandbox hold TMP                       keeps a session's namespaces and its /tmp
 *   kerf-sandbox run [OPTION VALUE]... -- CMD   runs a command inside them
 *   kerf-sandbox keep TMP                       keeps only the folder
 *   kerf-sandbox basic [OPTION VALUE]... -- CMD runs a command under Landlock and seccomp alone
 *   kerf-sandbox bare [OPTION VALUE]... -- CMD  runs a command with no confinement
 *
 * Mount options take effect in order, so a folder comes before what lies in it. For `basic` they
 * become Landlock rules. */
#pragma once

#define KERF_MODE_HOLD "hold"
#define KERF_MODE_RUN "run"
#define KERF_MODE_KEEP "keep"
#define KERF_MODE_BASIC "basic"
#define KERF_MODE_BARE "bare"

#define KERF_OPTION_CWD "--cwd"
#define KERF_OPTION_PROCESSES "--processes"
#define KERF_OPTION_MEGABYTES "--megabytes"
#define KERF_OPTION_TMP "--tmp"           /* the host folder that becomes /tmp */
#define KERF_OPTION_READ "--read"         /* shown read-only */
#define KERF_OPTION_WRITE "--write"       /* shown writable */
#define KERF_OPTION_HIDE "--hide"         /* shown empty */
#define KERF_OPTION_WITHHOLD "--withhold" /* the same, but a file shows KERF_WITHHELD_TEXT */
#define KERF_OPTION_UNPLUG "--unplug"     /* a host socket to cover, if it is still there */

/* Takes any value. Memory and processes are not measured, which would wake an idle machine. */
#define KERF_OPTION_UNMEASURED "--unmeasured"

/* Takes any value. Landlock does not guard modes, owners, times or attributes, so for a read-only
 * command at the basic level the calls that set them are refused. */
#define KERF_OPTION_KEEP_MODES "--keep-modes"

/* Takes seconds of processor time. The command is one process with no sockets, which writes no file
 * and reads only what --read names. */
#define KERF_OPTION_ISOLATED "--isolated"

/* A comment in most files that hold secrets. */
#define KERF_WITHHELD_TEXT                                                                         \
    "# kerf's sandbox withholds this file. To ask for it, name it in run_command's \"secrets\".\n"

/* The whole report, if the launcher killed the command at a limit. */
#define KERF_LIMIT_PROCESSES "processes"
#define KERF_LIMIT_MEMORY "memory"

/* A folder to cover with an overlay, before any other mount, and then the folder with its layer. */
#define KERF_OPTION_STAGE "--stage"
#define KERF_OPTION_LAYER "--layer"
/* As --stage, for a folder that is shown read-only instead if it cannot be covered. */
#define KERF_OPTION_SHIELD "--shield"
#define KERF_LAYER_UPPER "upper"
#define KERF_LAYER_WORK "work"

/* Starts the name of each step that only a staged command needs. */
#define KERF_STEP_STAGE "stage commands"

/* Goes before each variable in the launcher's environment, and is taken off for the command.
 * Otherwise a command's LD_PRELOAD would run inside the launcher, before any confinement. */
#define KERF_ENV_MARK "_"

enum {
    /* A pipe for the step that failed, or the limit. The holder closes it once it is set up. */
    KERF_FD_REPORT = 3,
    /* For `hold`, a socket whose closing ends the session, and on which a byte with an address
     * family is answered with a TCP socket. For `run`, the holder's pidfd. */
    KERF_FD_SESSION = 4,
    /* For `run`, a pipe that gets the exit status as one byte once the command's processes are
     * gone. Taking the mounts down costs as much again as a short command. */
    KERF_FD_ENDED = 5,
};

/* Below this, Landlock alone would let a command truncate any file. */
enum { KERF_BASIC_LANDLOCK_ABI = 3 };

/* After SIGTERM to the launcher, how long the command's processes have before SIGKILL. */
enum { KERF_GRACE_MS = 500 };
