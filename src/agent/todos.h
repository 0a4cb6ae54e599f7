/* todos.h: the session's todo list, which is kept in its history. Any thread. */
#pragma once

#include "agent/agent.h"

/* Takes `todos`, as docs/session.md has them. */
void kerf_todos_set(const KerfAgent *agent, const char *title, cJSON *todos);

/* Sends the `todos` event. Unless `always`, not for an empty list. */
void kerf_todos_announce(const KerfAgent *agent, gboolean always);

/* Completes each that `text` names as [DONE:n]. */
void kerf_todos_tick(const KerfAgent *agent, const char *text);

gboolean kerf_todos_are_done(const KerfAgent *agent);

/* As a checklist; NULL if there are none. To keep to about `most` bytes, it gives only the start of
 * each open one. */
char *kerf_todos_print(const KerfAgent *agent, gsize most);

/* todos.set */
void kerf_todos_add_services(KerfAgent *agent);
