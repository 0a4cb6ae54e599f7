/* insight.h: asks hooks what they know about files, and about changes to them. */
#pragma once

#include "extension/registry.h"

/* Fires changes:before. Returns its warnings, or NULL. */
char *kerf_insight_examine(KerfRegistry *registry, const KerfTicket *ticket,
                           const KerfChangeset *changeset);

/* Fires file:describe. Returns the result of describe_file in docs/session.md. */
cJSON *kerf_insight_describe(KerfRegistry *registry, const char *path, GCancellable *cancellable);
