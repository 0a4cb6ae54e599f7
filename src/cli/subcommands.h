/* subcommands.h: each is in the file of its name. `words` follow the subcommand's own. They return
 * the exit status. */
#pragma once

#include "invocation.h"

int kerf_cli_screen(KerfInvocation *invocation, char **words);
int kerf_cli_exec(KerfInvocation *invocation, char **words);
int kerf_cli_tool(KerfInvocation *invocation, char **words);
int kerf_cli_sandbox(KerfInvocation *invocation, char **words);
int kerf_cli_doctor(KerfInvocation *invocation, char **words);
int kerf_cli_extension(KerfInvocation *invocation, char **words);
int kerf_cli_undo(KerfInvocation *invocation, char **words);
int kerf_cli_login(KerfInvocation *invocation, char **words);
int kerf_cli_logout(KerfInvocation *invocation, char **words); /* in login.c */
int kerf_cli_profile(KerfInvocation *invocation, char **words);

/* Makes it the process's profile, if it exists. */
gboolean kerf_cli_use_profile(const char *name, GError **error);
