/* request.h: writes a Chat Completions request. wire.h has the contract. */
#pragma once

#include "provider/wire.h"

char *kerf_chat_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                              const cJSON *records);
