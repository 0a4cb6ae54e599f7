/* endpoint.h: which model to call and where, checked and copied from the settings. */
#pragma once

#include "base/json.h"

typedef struct {
    char *model;
    char *key; /* NULL if there is none; otherwise fit for a header */
    char *url;
    char *shown_url; /* without user, password and query, for messages */
    char *host;      /* in lower case */
    char *origin;    /* names the model and server; what is opaque goes back only to them */
    gint64 idle_timeout_us;
    gint64 max_output; /* 0 leaves it to the server */
} KerfEndpoint;

/* `style` names the wire format, and `path` is added to the base URL. */
KerfEndpoint *kerf_endpoint_new(const cJSON *settings, const char *style,
                                const char *default_base_url, const char *path, GError **error);
void kerf_endpoint_free(KerfEndpoint *endpoint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfEndpoint, kerf_endpoint_free)
