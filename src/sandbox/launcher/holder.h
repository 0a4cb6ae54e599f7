/* holder.h: keeps what a session's commands share: a temporary folder, and at the full level user
 * and network namespaces. */
#pragma once

void create_session_namespaces(void);

/* Returns when kerf has gone, however it went, and the folder `tmp` is removed. */
void hold_session(const char *tmp);
