/* proxy.h: one command's way out of the sandbox. Each command has its own, so that a connection
 * belongs to a call. Until one comes, it is a socket and no thread. Used by the command's thread.
 */
#pragma once

#include "sandbox/network/route.h"

#include <poll.h>

enum { KERF_PROXY_SOURCES = 2 };

typedef struct KerfProxy KerfProxy;

/* Takes `socket`, an unbound one from inside the sandbox. `judge` is called on other threads. */
KerfProxy *kerf_proxy_new(int socket, KerfJudgeFunc judge, gpointer data, GError **error);

/* Ends the connections, waits for `judge`, and frees the proxy. Returns lines on what was refused
 * or failed, or NULL. */
char *kerf_proxy_close(KerfProxy *proxy);

/* Takes `environment`, and returns it with the variables that name the proxy. */
GStrv kerf_proxy_announce(const KerfProxy *proxy, GStrv environment);

/* Fills in KERF_PROXY_SOURCES entries. After polling them, call `dispatch`. */
void kerf_proxy_prepare(const KerfProxy *proxy, struct pollfd *sources);
void kerf_proxy_dispatch(KerfProxy *proxy, const struct pollfd *sources);

/* How long the judge has kept the command waiting, or -1 while it does. A source becomes readable
 * when that ends. */
gint64 kerf_proxy_held_ms(KerfProxy *proxy);
