/* browser.h: the workspace's files beside a preview. It opens where it was last closed. */
#pragma once

#include "terminal/app.h"

void kerf_browser_open(KerfApp *app);
