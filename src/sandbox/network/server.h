/* server.h: a socket that listens on a loopback address, and a thread for each connection to it.
 * Used by one thread, which waits for the socket itself. */
#pragma once

#include <gio/gio.h>

enum { KERF_MAX_CONNECTIONS = 256 };

typedef struct KerfServer KerfServer;

typedef struct {
    /* On the connection's own thread. */
    void (*serve)(GSocket *client, GCancellable *closing, gpointer data);
    /* For one past the limit. It must not block. May be NULL. */
    void (*turn_away)(GSocket *client, gpointer data);
    gpointer data;
} KerfService;

/* Takes `socket`, which is an unbound IPv4 one. A `port` of 0 picks a free one. */
KerfServer *kerf_server_new(int socket, const char *address, guint port, KerfService service,
                            GError **error);

/* Cancels every `closing`, and waits for the threads. */
void kerf_server_free(KerfServer *server);

guint kerf_server_port(const KerfServer *server);

/* Call `accept` when this is readable. It is -1 once the server has had to stop listening. */
int kerf_server_fd(const KerfServer *server);
gboolean kerf_server_accept(KerfServer *server, GError **error);
