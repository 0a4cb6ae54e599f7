/* lobby.h: the sessions that are open on the server. One that nobody watches and that has nothing
 * to do is closed after a while; its file stays. With the setting server_linger, it ends the server
 * once it has been empty for that long. Thread-safe. */
#pragma once

#include "serve/route.h"
#include "serve/served.h"

typedef struct KerfLobby KerfLobby;

KerfLobby *kerf_lobby_new(const KerfServing *serving);
void kerf_lobby_free(KerfLobby *lobby);

/* Opens one with what a client asks for, or gives the open one that it wants to resume. Both of
 * these return a reference. */
KerfServed *kerf_lobby_enter(KerfLobby *lobby, const cJSON *wishes, GError **error);
KerfServed *kerf_lobby_find(KerfLobby *lobby, const char *id, GError **error);

/* The terms that a session with these wishes would have: see session/handover.h. */
cJSON *kerf_lobby_try(KerfLobby *lobby, const cJSON *wishes, GCancellable *cancellable,
                      GError **error);

void kerf_lobby_close(KerfLobby *lobby, KerfServed *served);

/* The open ones, newest first, and then the latest that are only saved. */
cJSON *kerf_lobby_list(KerfLobby *lobby);
