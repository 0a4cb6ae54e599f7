/* events.h: applies a session's events, which docs/session.md lists, to its chat. */
#pragma once

#include "terminal/chat.h"

/* Opens the session that `chat` was made for. */
void kerf_events_connect(KerfChat *chat, KerfConnectFunc connect);

/* Asks again for what can change behind kerf's back. */
void kerf_events_refresh(KerfChat *chat);
