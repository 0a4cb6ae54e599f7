/* request.h: writes a Gemini request. wire.h has the contract. */
#pragma once

#include "provider/wire.h"

char *kerf_gemini_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                                const cJSON *records);
