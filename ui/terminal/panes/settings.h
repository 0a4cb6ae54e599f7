/* settings.h: /settings: each setting with its value and where that comes from. */
#pragma once

#include "terminal/app.h"

/* With a name and a value it sets that; otherwise it opens the list. */
void kerf_settings_pane_run(KerfApp *app, const char *arguments);
GStrv kerf_settings_pane_complete(KerfApp *app, const char *before);
