/* request.h: writes a Responses request. wire.h has the contract. */
#pragma once

#include "provider/wire.h"

char *kerf_responses_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                                   const cJSON *records);
