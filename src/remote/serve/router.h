/* router.h: takes each request past the guard to its route. For the main loop's thread. */
#pragma once

#include "serve/door.h"
#include "serve/guard.h"

typedef struct KerfRouter KerfRouter;

/* Opens the areas, and starts to listen. Borrows `serving` and `guard`. */
KerfRouter *kerf_router_open(const KerfServing *serving, const KerfGuard *guard,
                             GSocketAddress *address, GError **error);
guint kerf_router_port(const KerfRouter *router);

/* Stops every request, and waits for that. */
void kerf_router_close(KerfRouter *router);
