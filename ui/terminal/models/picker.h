/* picker.h: the view that chooses a model, and sets a vendor up on the way if need be. */
#pragma once

#include "terminal/app.h"

void kerf_model_picker_open(KerfApp *app);
