/* extensions.h: the panel of extensions and their tools. */
#pragma once

#include "terminal/app.h"

/* `filter` may be empty. */
void kerf_extensions_panel_open(KerfApp *app, const char *filter);
