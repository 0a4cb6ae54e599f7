/* request.h: writes a Chat Completions request. wire.h has the contract. */
#pragma once

#include "provider/endpoint.h"

char *kerf_chat_write_request(const KerfEndpoint *endpoint, const char *system, const cJSON *tools,
                              const cJSON *records);
