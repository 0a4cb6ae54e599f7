/* overlay.h: sends a staged command's writes to a layer above the folders that it may change. */
#pragma once

#include "plan.h"

/* Covers each of the plan's staged folders, in a private mount namespace. */
void mount_overlays(const Plan *plan);
