/* dispatch.h: the main loop's side of exchange.h. */
#pragma once

#include "serve/route.h"

#include <libsoup/soup.h>

/* Borrows the strings. `message` has been read whole. `done` is called once the route has returned
 * and the message has finished. */
typedef struct {
    SoupServerMessage *message;
    GSocket *socket;
    const KerfRoute *route;
    gpointer state;
    const char *wildcard, *origin;
    void (*done)(KerfExchange *exchange, gpointer data);
    gpointer data;
} KerfDispatch;

KerfExchange *kerf_exchange_start(const KerfDispatch *dispatch);

/* The body of an answer that has only this error. */
char *kerf_exchange_refusal(const GError *error);
