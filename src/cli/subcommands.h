/* subcommands.h: the table of subcommands. Dispatch, --help, the manual page and completion all
 * read it. */
#pragma once

#include "flags.h"

/* `words` follow the subcommand's own, or the verb. Returns the exit status. */
typedef int KerfCliFunc(KerfInvocation *invocation, char **words);

/* One way to call a subcommand. `usage` is placeholders of candidates.h, in brackets if optional.
 */
typedef struct {
    const char *usage;
    const char *help;
    KerfCliFunc *run;
} KerfForm;

typedef struct {
    const char *name; /* "" for the full screen */
    KerfFlagGroups flags;
    KerfForm form; /* it checks its own words */
    /* In place of `form`, and ending with a NULL usage. Each usage begins with its verb, the first
     * is the default, and the number of words is checked. */
    const KerfForm *verbs;
} KerfSubcommand;

/* The full screen is first. Ends with a NULL name. */
const KerfSubcommand *kerf_subcommands(void);

/* The full screen, unless `word` names another. `word` may be NULL. */
const KerfSubcommand *kerf_subcommand_find(const char *word);

/* Its form or its verbs, in turn; NULL after the last. */
const KerfForm *kerf_subcommand_form(const KerfSubcommand *subcommand, gsize index);

/* NULL if it has no such verb. */
const KerfForm *kerf_subcommand_verb(const KerfSubcommand *subcommand, const char *word);

/* Such as "kerf and kerf exec". */
char *kerf_subcommands_taking(KerfFlagGroups group);

int kerf_subcommands_dispatch(KerfInvocation *invocation);

/* Each is in the file of its name, but logout is in login.c and attach in sessions.c. */
KerfCliFunc kerf_cli_screen, kerf_cli_exec, kerf_cli_tool, kerf_cli_sandbox, kerf_cli_doctor,
    kerf_cli_undo, kerf_cli_serve, kerf_cli_batch, kerf_cli_login, kerf_cli_logout;
KerfCliFunc kerf_cli_attach, kerf_cli_sessions, kerf_cli_acp, kerf_cli_mcp_server;
extern const KerfForm kerf_cli_profile[], kerf_cli_extension[];

/* Makes it the process's profile, if it exists. */
gboolean kerf_cli_use_profile(const char *name, GError **error);

/* Of those that exist, the default first. Changes the process's profile. */
GPtrArray *kerf_cli_profile_names(void);
