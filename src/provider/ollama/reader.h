/* reader.h: reads an Ollama reply. wire.h has the contract. */
#pragma once

#include "provider/reply.h"

void kerf_ollama_read_event(gpointer reply, const cJSON *event);
