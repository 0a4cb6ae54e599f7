/* picker.h: steps through the conversation's messages and code blocks, to copy or expand one. */
#pragma once

#include "terminal/app.h"

void kerf_picker_open(KerfApp *app);
