/* binding.h: ties signed reasoning to the conversation that it was made in. A server may refuse it
 * once anything before it has changed, as after a compaction. */
#pragma once

#include "provider/provider.h"

/* Notes in a new reply's `opaque` what the reply followed, if there is anything signed in it. */
void kerf_binding_stamp(cJSON *opaque, const KerfRequest *request, const cJSON *records);

/* Removes what is signed from those of the repaired `records` that now follow something else. That
 * depends only on the records before each, so every request still extends the last. */
void kerf_binding_drop_stale(const KerfRequest *request, cJSON *records);
