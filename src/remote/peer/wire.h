/* wire.h: what `kerf serve` and its clients agree on, as docs/api.md describes it. */
#pragma once

#include "base/json.h"

/* A server that has nothing to say sends a blank line this often. */
enum { KERF_WIRE_HEARTBEAT_S = 10 };

/* {code, message, cause?}, and back. The second returns FALSE. */
cJSON *kerf_wire_error(const GError *error);
gboolean kerf_wire_fail(const cJSON *described, GError **error);

/* Whether a name or a numeric address, without brackets, is this machine's loopback. */
gboolean kerf_wire_is_loopback(const char *host);
