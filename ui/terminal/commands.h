/* commands.h: the one table of slash commands. */
#pragma once

#include "terminal/commands/groups.h"

/* Ends with a NULL name. */
const KerfSlashCommand *kerf_commands(void);

/* Whether `text` starts with a slash and a word, as "/help" does and "/usr/bin" does not. */
gboolean kerf_is_command(const char *text);

/* The command that such a text names, or NULL. */
const KerfSlashCommand *kerf_command_find(const char *text);

/* Runs such a text. If there is no such command, it tells the user and returns FALSE. */
gboolean kerf_command_run(KerfApp *app, const char *text);
