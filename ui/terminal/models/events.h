/* events.h: keeps a chat's idea of its model up to date. */
#pragma once

#include "terminal/chat.h"

/* Has the engine ask the vendor for its window and prices, unless it has done so lately. */
void kerf_model_learn(KerfChat *chat);

/* Takes in a `model` event. */
void kerf_model_changed(KerfChat *chat, cJSON *event);
