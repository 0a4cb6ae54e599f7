/* terminfo.h: starts ncurses on a description of the terminal that can name every colour. */
#pragma once

#include "terminal/colour.h"

/* Changes the environment for a moment, so call it before other threads run. */
gboolean kerf_terminfo_start(GError **error);

/* What to draw with, for a value of the setting `colours`. */
KerfDepth kerf_terminfo_depth(const char *setting);
