/* sight.h: which of a conversation's images the model is sent, and what it reads in place of the
 * others. For the agent's own thread. */
#pragma once

#include "agent/agent.h"

/* The messages of kerf_window_view, valid until the history changes. Of an image that the model
 * newly turns out not to see, it has a description written, or else warns the user. */
GPtrArray *kerf_sight_view(const KerfAgent *agent, GCancellable *cancellable);

/* Whether `fault`, which may be NULL, is the server's refusal of the images in that view. If so the
 * user is told, and this model's views are without them from now on. */
gboolean kerf_sight_take_refusal(const KerfAgent *agent, const GError *fault);
