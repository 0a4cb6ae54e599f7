/* stream.h: blocking work on TCP connections. Errors are phrases. */
#pragma once

#include "sandbox/network/body.h"

#include <gio/gio.h>

enum { KERF_MAX_HEAD = 64 * 1024 };

/* Connects to the first of these GInetAddress that answers. */
GSocket *kerf_stream_dial(const GList *addresses, guint port, GCancellable *cancellable,
                          GError **error);

/* Reads up to a blank line, and no further. Past KERF_MAX_HEAD it is KERF_ERROR_TOO_LARGE. */
GString *kerf_stream_read_head(GSocket *socket, GCancellable *cancellable, GError **error);

gboolean kerf_stream_write(GSocket *socket, const char *text, GCancellable *cancellable,
                           GError **error);

/* Passes bytes both ways until both sides are done. Of the client's, only `body` is passed. */
void kerf_stream_join(GSocket *client, GSocket *server, KerfBody body, GCancellable *cancellable);

/* Waits for the client to finish. To close at once would fail its upload, and it might never read
 * the answer. */
void kerf_stream_linger(GSocket *client, GCancellable *cancellable);
