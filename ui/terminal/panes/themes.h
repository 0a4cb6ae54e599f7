/* themes.h: the list of themes, which shows the selected one on a sample. */
#pragma once

#include "terminal/app.h"

void kerf_themes_open(KerfApp *app);
