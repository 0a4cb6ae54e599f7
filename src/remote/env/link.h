/* link.h: requests to a server's workspace. The server keeps a client's sandbox, stages and trails
 * under a lease, which is one request that stays open. Thread-safe. */
#pragma once

#include "peer/peer.h"

typedef struct KerfLink KerfLink;

/* `hops` counts the servers that are already between it and the client. */
KerfLink *kerf_link_dial(const char *url, gint64 hops, GError **error);
void kerf_link_free(KerfLink *link);

/* Both borrowed. The second is what the server first said of its workspace. */
const char *kerf_link_url(const KerfLink *link);
const cJSON *kerf_link_facts(const KerfLink *link);

typedef struct {
    const char *path;
    cJSON *body; /* is taken */
    KerfNewsFunc on_news;
    gpointer data;
    gboolean *cut; /* NULL, or set if the server may have acted although there is no answer */
} KerfLinkRequest;

/* Takes a new lease first if the last has ended. Its errors are all of kerf's own domain. */
cJSON *kerf_link_call(KerfLink *link, KerfLinkRequest request, GCancellable *cancellable,
                      GError **error);

/* For a request that writes. If the link is cut it asks again for a few seconds, and the server
 * does it no more than once. */
cJSON *kerf_link_write(KerfLink *link, const char *path, cJSON *body, GError **error);

/* Waits until either is cancelled, or for `ms` unless that is -1. Either may be NULL. */
void kerf_await_either(GCancellable *one, GCancellable *other, int ms);
