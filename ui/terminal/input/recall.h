/* recall.h: brings earlier prompts back to the draft, by walking through them or by searching. */
#pragma once

#include "terminal/chat.h"

/* Only with `saved` does `text` outlast the chat. */
void kerf_recall_remember(KerfChat *chat, const char *text, gboolean saved);

/* Whether the draft is an earlier prompt, untouched since the walk put it there. */
gboolean kerf_recall_is_walking(const KerfChat *chat);

/* Negative is older. FALSE if there is no more that way. */
gboolean kerf_recall_walk(KerfChat *chat, int direction);

void kerf_recall_search(KerfChat *chat);

/* While `query` is set. */
gboolean kerf_recall_search_input(KerfChat *chat, const KerfInput *input);
