/* detach.h: takes a session off the screen while it goes on. A local one is put on hold, closed at
 * a moment when that cuts nothing off, and opened on this folder's server. */
#pragma once

#include "terminal/app.h"

/* For the session on the screen. If the user `insists`, what they were last warned of is no bar. */
void kerf_detach_begin(KerfApp *app, gboolean insists);

/* FALSE unless that session is waiting to be detached. */
gboolean kerf_detach_take_back(KerfApp *app);

/* Moves those that need wait no longer. Call it after events and input. */
void kerf_detach_advance(KerfApp *app);

/* What it waits for, to follow "after". NULL if nothing. */
const char *kerf_detach_awaits(const KerfApp *app, const KerfChat *chat);

/* Whether one is in the middle of its move, during which no key counts. */
gboolean kerf_detach_has_the_screen(const KerfApp *app);

/* Leaves it running if it works on a server, and adds the farewell that says how to come back. */
void kerf_detach_on_quit(KerfApp *app, KerfChat *chat);
