/* options.h: what the command line hands the screen, and what it may get back. */
#pragma once

#include "base/settings.h"

#include <kerf/session.h>

/* Blocks, so it is called off the screen's thread. */
typedef cJSON *(*KerfErrandFunc)(const cJSON *request, GError **error);

typedef struct {
    KerfConnectFunc connect;
    const cJSON *session; /* the options to open the first session with */
    const KerfSettings *settings;
    const char *prompt; /* to send at once, or NULL */
    /* Both take {started_with, options}: `session` above, and those to open one with on this
     * folder's server. The first gives the terms that it would have, and the second opens it. */
    KerfErrandFunc try_server, hand_over;
    gboolean runs_model; /* which ends with this kerf */
} KerfTerminalOptions;

/* In place of a status: the user wants kerf to start again, with --local. */
enum { KERF_TERMINAL_WANTS_LOCAL = -1 };
