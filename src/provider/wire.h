/* wire.h: all that differs between the formats in which models are called. */
#pragma once

#include "provider/endpoint.h"
#include "provider/provider.h"
#include "provider/reply.h"

typedef struct {
    const char *style; /* the value of the model_style setting */
    const char *default_base_url;
    const char *path;             /* It may hold "{model}", and a query. */
    const char *key_header;       /* The key follows this. */
    const char *version_header;   /* may be NULL */
    gboolean streams_lines;       /* of JSON, in place of server-sent events */
    gboolean results_hold_images; /* If not, they are moved to a prompt after the results. */
    gboolean hides_cuts; /* Some servers call a reply complete that the output limit has cut. */

    /* `records` are the request's history, repaired. With more of them the body only grows at its
     * end, but for cache marks, which move. */
    char *(*write_request)(const KerfEndpoint *endpoint, const KerfRequest *request,
                           const cJSON *records);

    /* A reader fills in `reply`, which is whole once the reader has been closed. It is given no
     * errors. Only `read_event` is required; without `open_reader`, the reader is the reply. */
    gpointer (*open_reader)(KerfReply *reply);
    void (*read_event)(gpointer reader, const cJSON *event);
    /* Returns FALSE for what is not in this format. */
    gboolean (*read_unstreamed)(gpointer reader, const cJSON *body);
    void (*close_reader)(gpointer reader);
} KerfWire;
