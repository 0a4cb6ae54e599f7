/* conversation.h: the view at the bottom of the stack. It lays out the panes of the chat on the
 * screen, and hands each key to the first that wants it. */
#pragma once

#include "terminal/app.h"

void kerf_conversation_open(KerfApp *app);
