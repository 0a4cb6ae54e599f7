/* upstream.h: the user's own proxy, as kerf's environment names it. */
#pragma once

#include <gio/gio.h>

typedef struct {
    const char *variable; /* that names it */
    char *host;
    guint port;
    char *headers; /* the line with its credentials, or "" */
} KerfUpstream;

/* `*upstream` is set to NULL if `host` is to be reached directly. A proxy that kerf cannot use is
 * an error, never a reason to go around it. */
gboolean kerf_upstream_find(const char *host, guint port, gboolean tunnel, KerfUpstream **upstream,
                            GError **error);
void kerf_upstream_free(KerfUpstream *upstream);

/* Whether a value of no_proxy covers this host. */
gboolean kerf_upstream_is_exempt(const char *list, const char *host, guint port);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfUpstream, kerf_upstream_free)
