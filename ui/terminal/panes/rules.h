/* rules.h: /permissions, which lists and edits the rules. */
#pragma once

#include "terminal/app.h"

void kerf_rules_pane_run(KerfApp *app, const char *arguments);
GStrv kerf_rules_pane_complete(KerfApp *app, const char *before);
