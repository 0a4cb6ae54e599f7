/* endpoint.h: which model to call and where, checked and copied from the settings. */
#pragma once

#include "base/json.h"
#include "provider/effort.h"

typedef struct {
    char *model;
    char *key;     /* NULL if there is none */
    GStrv headers; /* the caller of kerf_endpoint_new sets them */
    GStrv secrets; /* what no message may quote */
    char *url;
    char *shown_url;  /* without user, password and query, for messages */
    char *url_advice; /* for when the address seems wrong */
    char *key_advice; /* for when the key is refused */
    char *host;       /* in lower case */
    char *origin;     /* names the model and server; what is opaque goes back only to them */
    gint64 idle_timeout_us;
    gint64 max_output;     /* 0 leaves it to the server */
    gint64 context_window; /* 0 if it is not known */
    KerfEffort effort;
    gboolean multimodal;
    char *cache_key; /* may be NULL */
    cJSON *dialect;  /* may be NULL; docs/formats.md has the members */
} KerfEndpoint;

/* `style` names the wire format, and `path` is added to the base URL. */
KerfEndpoint *kerf_endpoint_new(const cJSON *settings, const char *style,
                                const char *default_base_url, const char *path, GError **error);
void kerf_endpoint_free(KerfEndpoint *endpoint);

/* Whether the model's name has a match of this regular expression, in any letter case. */
gboolean kerf_endpoint_model_is(const KerfEndpoint *endpoint, const char *pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfEndpoint, kerf_endpoint_free)
