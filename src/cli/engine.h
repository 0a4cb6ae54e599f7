/* engine.h: loads the engine, which the executable does not link so that it starts at once. */
#pragma once

#include <kerf/session.h>

/* A KerfConnectFunc. */
const KerfSessionOps *kerf_engine_connect(GError **error);
