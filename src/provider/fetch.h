/* fetch.h: one request whose whole answer is JSON. */
#pragma once

#include "base/json.h"
#include "provider/http.h"

/* `request` needs no `receive`. Fails with KERF_ERROR_DENIED for a 401 or 403, and
 * KERF_ERROR_NOT_FOUND if nothing answers. The message quotes neither headers nor body. */
cJSON *kerf_fetch_json(KerfHttpRequest request, GCancellable *cancellable, GError **error);
