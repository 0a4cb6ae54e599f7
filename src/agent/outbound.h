/* outbound.h: HTTP for extensions: server.http, to a server that the user has set up, and
 * net.fetch, to any that the gate allows. */
#pragma once

#include "extension/registry.h"

void kerf_outbound_add_services(KerfServices *services, KerfGate *gate);
