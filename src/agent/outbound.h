/* outbound.h: the service through which an extension reaches a server that the user has set up. */
#pragma once

#include "extension/host.h"

/* server.http. */
void kerf_outbound_add_services(KerfServices *services);
