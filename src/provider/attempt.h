/* attempt.h: one try at a model call: sends the request and reads the answer into a reply. */
#pragma once

#include "provider/failure.h"
#include "provider/provider.h"
#include "provider/wire.h"

/* Returns a reply that has a stop reason, or sets `failure`. Cancelling is one way to fail. */
KerfReply *kerf_attempt(const KerfWire *wire, const KerfEndpoint *endpoint, const char *body,
                        const GPtrArray *history, const KerfReplyListener *listener,
                        GCancellable *cancellable, KerfFailure **failure);
