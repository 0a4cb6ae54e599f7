/* commands.h: finds and runs slash commands. */
#pragma once

#include "terminal/commands/groups.h"

/* kerf's own, and then those of the shown chat's extensions, which have no `run`. Of
 * KerfSlashCommand, whose strings last until the chat's next events. */
GArray *kerf_commands_of(const KerfApp *app);

/* The one of kerf's own that `text` names, or NULL. */
const KerfSlashCommand *kerf_command_find(const KerfApp *app, const char *text);

/* The same among `commands`. */
const KerfSlashCommand *kerf_command_find_in(const GArray *commands, const char *text);

/* For a text that kerf_is_command. If there is surely no such command, it tells the user and
 * returns FALSE. */
gboolean kerf_command_check(KerfApp *app, const char *text);
void kerf_command_say_unknown(KerfApp *app, const char *text);

/* Runs such a text. Returns TRUE, for a key's handler to pass on. */
gboolean kerf_command_run(KerfApp *app, const char *text);
