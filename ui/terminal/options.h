/* options.h: what the command line hands the screen, and what it may get back. */
#pragma once

#include "base/settings.h"

#include <kerf/session.h>

typedef struct {
    KerfConnectFunc connect;
    const cJSON *session; /* the options to open the first session with */
    const KerfSettings *settings;
    const char *prompt; /* to send at once, or NULL */
} KerfTerminalOptions;

/* In place of a status: the user wants kerf to start again, with --local. */
enum { KERF_TERMINAL_WANTS_LOCAL = -1 };
