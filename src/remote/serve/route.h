/* route.h: what the server is made of: areas, each with a table of routes and its own state. */
#pragma once

#include "serve/exchange.h"

/* Immutable, and outlives the areas. */
typedef struct {
    const cJSON *options;  /* of docs/session.md, as the server's command line gave them */
    const cJSON *settings; /* the user's, without any that the workspace sets */
    const char *folder;    /* canonical */
} KerfServing;

/* Runs on a thread of its own, and may block. Returns the result, or NULL with an error. */
typedef cJSON *KerfRouteFunc(gpointer state, KerfExchange *exchange, GError **error);

typedef struct {
    const char *method;
    const char *path; /* One part may be *, and a last ** stands for the rest. */
    KerfRouteFunc *handle;
    int most_mb;     /* of its body; 0 for 1 */
    gboolean public; /* it needs no token, so it must tell nothing */
} KerfRoute;

typedef struct {
    const KerfRoute *routes; /* ends with a NULL method */
    /* Without these, the state is the KerfServing. `close` is called once no route runs. */
    gpointer (*open)(const KerfServing *serving);
    void (*close)(gpointer state);
} KerfArea;

/* Each is in the file of its name, and its routes are described in data/api. */
extern const KerfArea kerf_area_agent, kerf_area_description;
extern const KerfArea kerf_area_provider;
extern const KerfArea kerf_area_env;
extern const KerfArea kerf_area_web;
