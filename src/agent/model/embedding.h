/* embedding.h: turns texts into vectors, for extensions. */
#pragma once

#include "agent/agent.h"

/* model.embed */
void kerf_embedding_add_services(KerfAgent *agent);
