/* live.h: what the extension keeps for one session. */
#pragma once

#include "base/json.h"

#include <kerf/tool.h>

typedef struct {
    GMutex lock;        /* all of it is likeness.c's */
    gboolean embedding; /* a worker is at it */
    int done;           /* an eventfd that it writes to, or -1 */
    gboolean failing;   /* the last one failed, and has said so */
    cJSON *likeness;    /* what it found */
} Live;

Live *live_of(KerfCall *call);

/* state.get and state.set, which takes `value`. */
cJSON *live_kept(KerfCall *call, const char *key);
void live_keep(KerfCall *call, const char *key, cJSON *value);
