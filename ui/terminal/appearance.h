/* appearance.h: makes the terminal, its colours and the keys follow the preferences. */
#pragma once

#include "terminal/app.h"

/* Call it before the first frame, and after a preference has changed. */
void kerf_appearance_apply(KerfApp *app);

/* Saves it and shows it, unless it does not load. */
gboolean kerf_appearance_save_theme(KerfApp *app, const char *name, GError **error);
