/* holder.h: keeps a session's user and network namespaces alive between its commands. */
#pragma once

/* Returns when kerf has gone, however it went, and the folder `tmp` is removed. */
void hold_session(const char *tmp);
