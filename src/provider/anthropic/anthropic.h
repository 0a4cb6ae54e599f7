/* anthropic.h: Anthropic's Messages API. */
#pragma once

#include "provider/wire.h"

extern const KerfWire kerf_wire_anthropic;
