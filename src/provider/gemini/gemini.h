/* gemini.h: Google's generateContent API. */
#pragma once

#include "provider/wire.h"

extern const KerfWire kerf_wire_gemini;
