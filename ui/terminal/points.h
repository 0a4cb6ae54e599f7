/* points.h: the places in a chat that it can be rewound to. The functions take session events. */
#pragma once

#include "terminal/chat.h"

/* Call before a `user` event is shown. */
void kerf_points_mark(KerfChat *chat, const cJSON *event);

void kerf_points_checkpoint(KerfChat *chat, cJSON *event);
void kerf_points_rewind(KerfChat *chat, cJSON *event);

/* Puts the `prompt` of a rewind or a fork before the draft, to be changed and sent again. */
void kerf_points_offer_prompt(KerfChat *chat, const cJSON *point);
