/* description.h: has the `vision_model` put an image into words, for a model that cannot see. */
#pragma once

#include "agent/agent.h"

/* NULL if no such model is set, or if it failed, which the user is told. */
char *kerf_description_write(const KerfAgent *agent, const cJSON *image, GCancellable *cancellable);
