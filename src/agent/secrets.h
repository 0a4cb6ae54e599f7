/* secrets.h: the services through which an extension keeps secrets of its own in the key store. */
#pragma once

#include "extension/host.h"

/* secret.get and secret.set. */
void kerf_secrets_add_services(KerfServices *services);
