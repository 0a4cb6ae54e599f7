/* protocol.h: how kerf starts the launcher. Shared by both sides, so it includes nothing.
 *
 *   kerf-sandbox hold TMP                     keeps a session's namespaces and its /tmp
 *   kerf-sandbox run [OPTION PATH]... -- CMD  runs a command inside them
 *   kerf-sandbox bare [OPTION PATH]... -- CMD runs a command with no confinement
 *
 * Mount options take effect in order, so a folder comes before what lies in it. */
#pragma once

#define KERF_MODE_HOLD "hold"
#define KERF_MODE_RUN "run"
#define KERF_MODE_BARE "bare"

#define KERF_OPTION_CWD "--cwd"
#define KERF_OPTION_TMP "--tmp"       /* the host folder that becomes /tmp */
#define KERF_OPTION_READ "--read"     /* shown read-only */
#define KERF_OPTION_WRITE "--write"   /* shown writable */
#define KERF_OPTION_HIDE "--hide"     /* shown empty */
#define KERF_OPTION_UNPLUG "--unplug" /* a host socket to cover, if it is still there */

/* Goes before each variable in the launcher's environment, and is taken off for the command.
 * Otherwise a command's LD_PRELOAD would run inside the launcher, before any confinement. */
#define KERF_ENV_MARK "_"

enum {
    /* A pipe for the step that failed. It is closed unwritten once set-up is over. */
    KERF_FD_REPORT = 3,
    /* For `hold`, a socket whose closing ends the session. For `run`, the holder's pidfd. */
    KERF_FD_SESSION = 4,
};

/* After SIGTERM to the launcher, how long the command's processes have before SIGKILL. */
enum { KERF_GRACE_MS = 500 };
