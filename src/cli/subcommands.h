/* subcommands.h: each is in the file of its name. `words` follow the subcommand's own. They return
 * the exit status. */
#pragma once

#include "invocation.h"

int kerf_cli_screen(KerfInvocation *invocation, char **words);
int kerf_cli_exec(KerfInvocation *invocation, char **words);
int kerf_cli_tool(KerfInvocation *invocation, char **words);
int kerf_cli_sandbox(KerfInvocation *invocation, char **words);
int kerf_cli_doctor(KerfInvocation *invocation, char **words);
int kerf_cli_undo(KerfInvocation *invocation, char **words);
