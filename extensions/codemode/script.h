/* script.h: one script, from its TypeScript to its outcome. */
#pragma once

#include "base/clipping.h"
#include "base/json.h"

#include <kerf/tool.h>

enum { CODEMODE_SECONDS = 30, CODEMODE_MB = 128 };

typedef struct {
    KerfCall *call;
    KerfClipping *logs;
    int calls;
    int most_calls, seconds;
    cJSON *outcome; /* {result?} or {error: {message, line?}}; NULL until there is one */
} CodemodeScript;

/* Each sets the outcome if the script is at fault, and `error` if it is not. */

/* JavaScript that sets `globalThis.main`, with its source map; or NULL. */
char *codemode_compile(CodemodeScript *script, const char *typescript, GError **error);
gboolean codemode_run(CodemodeScript *script, const char *javascript, GError **error);

/* Replaces the outcome. `line` is 0 if it is not known. Returns FALSE. */
gboolean codemode_fail(CodemodeScript *script, gint64 line, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The parameters of server.run for an isolated program, named after the script. */
cJSON *codemode_server(CodemodeScript *script, const char *const *argv, gint64 megabytes,
                       gint64 seconds);
