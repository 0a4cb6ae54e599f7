/* door.h: accepts connections, wraps them in TLS, and keeps those that say nothing from piling up.
 */
#pragma once

#include <libsoup/soup.h>

/* Half are for requests, so that there is always an idle one to drop. */
enum { KERF_MOST_CONNECTIONS = 512 };

typedef struct KerfDoor KerfDoor;

/* Borrows `server` and `certificate`, which may be NULL. */
KerfDoor *kerf_door_open(GSocketAddress *address, GTlsCertificate *certificate, SoupServer *server,
                         GError **error);
guint kerf_door_port(const KerfDoor *door);

/* Accepts no more, and hangs up on all. */
void kerf_door_close(KerfDoor *door);

/* Spares the connection of a request that has been let in, until that has finished or its body
 * stalls. */
void kerf_door_admit(SoupServerMessage *message);

/* Its body is whole, so it may take any time now. Returns its socket, borrowed. */
GSocket *kerf_door_seat(SoupServerMessage *message);

/* How many are spared. */
guint kerf_door_count_admitted(const KerfDoor *door);

/* Answers with this JSON and closes, so that the request's body is never read. */
void kerf_door_turn_away(SoupServerMessage *message, guint status, const char *json);
