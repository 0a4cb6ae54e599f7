/* responses.h: OpenAI's Responses API, with nothing stored on the server. */
#pragma once

#include "provider/wire.h"

extern const KerfWire kerf_wire_responses;
