/* wishes.h: what a client may ask of a served session. The folder, its trust, the sandbox, the
 * model's address and the keys are the server's alone. */
#pragma once

#include "base/json.h"

/* The server's `own` options, with the client's over them. */
cJSON *kerf_wishes_grant(const cJSON *own, const cJSON *wishes, GError **error);

gboolean kerf_wishes_check_command(const cJSON *command, GError **error);
