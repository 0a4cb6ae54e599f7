/* formats.h: the wire formats, for the targets that make a history. */
#pragma once

#include "provider/wire.h"

enum { FUZZ_FORMATS = 5 };

extern const KerfWire *const fuzz_wires[FUZZ_FORMATS];

/* Borrowed for good. Nothing is ever sent to it. */
const KerfEndpoint *fuzz_endpoint(guint format);

/* Once repaired it is as repair.h promises, and the request that holds it is valid JSON. */
void fuzz_assert_sendable(guint format, const GPtrArray *history);
