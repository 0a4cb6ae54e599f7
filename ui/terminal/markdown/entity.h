/* entity.h: HTML's character references, which md4c finds but does not decode. */
#pragma once

#include "terminal/widgets/slices.h"

/* What "&amp;" or "&#38;" stands for, or 0 if its name is not one of the common ones. */
gunichar kerf_entity_decode(KerfSlice entity);
