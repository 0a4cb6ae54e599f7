/* handover.h: what goes with a session that one kerf closes and another carries on. */
#pragma once

#include "session/query.h"

/* The control `hold` of docs/session.md. */
cJSON *kerf_handover_hold(const KerfQuery *query, GError **error);

/* What the session runs under and a client cannot choose, as a text for each name. It shows no
 * setting's value. */
cJSON *kerf_handover_terms(const KerfParts *parts);

/* Takes up the model of the option `handover`, if there is one. Fails if the terms are not those
 * that it expects. */
gboolean kerf_handover_accept(KerfParts *parts, GError **error);
