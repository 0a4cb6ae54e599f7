/* chat.h: OpenAI's Chat Completions, with the dialects of the servers that imitate it. */
#pragma once

#include "provider/wire.h"

extern const KerfWire kerf_wire_chat;
