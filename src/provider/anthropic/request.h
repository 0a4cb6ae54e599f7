/* request.h: writes a Messages request. wire.h has the contract. */
#pragma once

#include "provider/wire.h"

char *kerf_anthropic_write_request(const KerfEndpoint *endpoint, const KerfRequest *request,
                                   const cJSON *records);
