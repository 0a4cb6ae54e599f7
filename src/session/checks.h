/* checks.h: what `kerf doctor` reports. */
#pragma once

#include "session/parts.h"

/* [{name, state, detail}]. Contacts no server. */
cJSON *kerf_checks_run(KerfParts *parts, GCancellable *cancellable);
