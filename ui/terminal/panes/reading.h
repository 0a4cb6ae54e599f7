/* reading.h: the keys for reading the conversation. */
#pragma once

#include "terminal/app.h"

gboolean kerf_reading_input(KerfApp *app, const KerfInput *input);
