/* wire.h: all that differs between the formats in which models are called. */
#pragma once

#include "provider/endpoint.h"
#include "provider/provider.h"
#include "provider/reply.h"

typedef struct {
    const char *style; /* the value of the model_style setting */
    const char *default_base_url;
    const char *path;
    const char *key_header;     /* The key follows this. */
    const char *version_header; /* may be NULL */

    /* `records` are the request's history, repaired. With more of them, the body only grows at its
     * end.
     */
    char *(*write_request)(const KerfEndpoint *endpoint, const KerfRequest *request,
                           const cJSON *records);

    /* A reader fills in `reply`, which is whole once the reader has been closed. */
    gpointer (*open_reader)(KerfReply *reply);
    /* Both return FALSE for what is not in this format. */
    gboolean (*read_event)(gpointer reader, const char *name, const char *data, gsize length);
    gboolean (*read_unstreamed)(gpointer reader, const cJSON *body);
    void (*close_reader)(gpointer reader);
} KerfWire;
