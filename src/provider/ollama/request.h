/* request.h: writes an Ollama request. wire.h has the contract. */
#pragma once

#include "provider/wire.h"

char *kerf_ollama_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                                const cJSON *records);
