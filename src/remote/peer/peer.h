/* peer.h: requests to a `kerf serve`. Immutable, so threads may share it. */
#pragma once

#include "base/json.h"

#include <gio/gio.h>

typedef struct KerfPeer KerfPeer;

/* The token is the one after "#token=" in `url`, else KERF_TOKEN, else that of the server which
 * this user runs at that address. Uses no network. */
KerfPeer *kerf_peer_new(const char *url, GError **error);
void kerf_peer_free(KerfPeer *peer);

/* Without the token. Borrowed. */
const char *kerf_peer_url(const KerfPeer *peer);

/* Called on the thread that asked, and may steal members. Returns FALSE to hang up, which fails the
 * request with KERF_ERROR_CANCELLED. */
typedef gboolean (*KerfNewsFunc)(cJSON *news, gpointer data);

typedef struct {
    const char *method;   /* NULL for POST */
    const char *path;     /* with its query */
    const cJSON *body;    /* may be NULL */
    KerfNewsFunc on_news; /* may be NULL */
    gpointer data;
} KerfPeerRequest;

/* Blocks, and returns the result. It is sent once. */
cJSON *kerf_peer_call(const KerfPeer *peer, const KerfPeerRequest *request,
                      GCancellable *cancellable, GError **error);

/* For a stream of server-sent events, each of which is news. It goes on from `*last_id`, which may
 * be NULL and is kept up to date. Returns TRUE once the server says that there are no more. */
gboolean kerf_peer_follow(const KerfPeer *peer, const KerfPeerRequest *request, char **last_id,
                          GCancellable *cancellable, GError **error);

/* Whether the link failed, so that the server may or may not have acted. */
gboolean kerf_peer_is_cut(const GError *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfPeer, kerf_peer_free)
