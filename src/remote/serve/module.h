/* module.h: what the command line knows of libkerf-serve.so, the only code that links libsoup. */
#pragma once

#include "base/json.h"

typedef struct {
    const cJSON *options; /* of docs/session.md, for every session */
    const char *address;  /* numeric, or NULL for the loopback */
    const char *port;     /* NULL for the setting's; "0" for any */
    const char *certificate, *key;
    const char *const *origins;
    /* `token` is NULL if it is the user's own. */
    void (*ready)(const char *url, const char *token, gpointer data);
    gpointer data;
} KerfServeOptions;

/* Runs the default main loop until a signal ends it. */
typedef gboolean KerfServeFunc(const KerfServeOptions *options, GError **error);

#define KERF_SERVE_SYMBOL "kerf_serve"
__attribute__((visibility("default"))) KerfServeFunc kerf_serve;
