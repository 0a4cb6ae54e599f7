/* trust.h: decides whether a workspace's own configuration and code count. The user's answer is
 * kept in the state folder, for as long as they stay the same. */
#pragma once

#include "session/offer.h"

/* Takes `approval`. Returns the answer, or NULL if there is none. */
typedef cJSON *(*KerfTrustFunc)(cJSON *approval, gpointer data);

/* Sets `*trusted` to the offer, or leaves it NULL and says why in `notices`. `wish` is the option
 * `trust` of docs/session.md. It fails only if that is "yes" and the offer cannot be read.
 * `remote` is NULL, or the workspace on another machine that stands in place of `folder`. */
gboolean kerf_trust_decide(const char *folder, KerfWorkspace *remote, const char *wish,
                           KerfTrustFunc ask, gpointer data, KerfOffer **trusted,
                           GPtrArray *notices, GError **error);
