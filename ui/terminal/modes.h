/* modes.h: switches a chat between the modes "normal", "auto" and "plan". */
#pragma once

#include "terminal/chat.h"

gboolean kerf_mode_is(const KerfChat *chat, const char *mode);

/* `mode` is a static string. */
void kerf_mode_set(KerfChat *chat, const char *mode);

/* Goes to the next. Auto lets things through, so while anything runs it is sent only once the key
 * has rested: the user may be on the way to Plan. */
void kerf_mode_cycle(KerfChat *chat);

gboolean kerf_plan_is_in(const KerfChat *chat, const char *phase);
