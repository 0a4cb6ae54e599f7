/* terminal.h: the full-screen front end. */
#pragma once

#include "terminal/options.h"

/* Runs until the user quits, and returns the exit status. */
int kerf_terminal_run(const KerfTerminalOptions *options);
