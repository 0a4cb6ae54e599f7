/* reach.h: decides on the connections of one command or fetch. An answer holds until that ends. */
#pragma once

#include "permission/state.h"

typedef struct KerfReach KerfReach;

/* Makes itself `command`'s judge, and must outlive its run. */
KerfReach *kerf_reach_new(KerfGate *gate, const KerfTicket *ticket, KerfCommand *command);
void kerf_reach_free(KerfReach *reach);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KerfReach, kerf_reach_free)
