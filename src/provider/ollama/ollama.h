/* ollama.h: Ollama's own chat API, which unlike its /v1 can set the size of the window. */
#pragma once

#include "provider/wire.h"

extern const KerfWire kerf_wire_ollama;
