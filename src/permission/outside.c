#include "permission/outside.h"

#include "permission/consent.h"
#include "permission/guards.h"

gboolean
kerf_outside_is_wanted(const KerfGate *gate, const KerfCommand *command)
{
    return command->outside && gate->workspace->sandbox->level != KERF_SANDBOX_NONE;
}

/* A rule names only words, and a variable such as GIT_SSH_COMMAND changes what they run. */
static gboolean
text_says_it_all(KerfGate *gate, const KerfCommand *command)
{
    g_autofree char *guarded =
        command->cwd != NULL ? kerf_guard_read(gate, command->cwd, KERF_KIND_FOLDER) : NULL;
    return guarded == NULL && (command->env == NULL || *command->env == NULL);
}

gboolean
kerf_outside_allow(KerfGate *gate, KerfTicket *ticket, const char *text, const KerfCommand *command,
                   cJSON *details, GError **error)
{
    /* What is forbidden in the sandbox is forbidden outside it too. */
    const KerfSubject both[] = { { KERF_RULE_COMMAND, text, command->cwd, .free = TRUE },
                                 { KERF_RULE_OUTSIDE, text, command->cwd, .free = FALSE },
                                 { 0 } };
    const KerfSubject *subjects = kerf_rules_judge(gate, both, NULL) > KERF_VERDICT_ALLOW ? both
                                  : text_says_it_all(gate, command)                       ? &both[1]
                                                                                          : NULL;
    kerf_json_set(details, "outside", kerf_json_bool(TRUE));
    KerfQuestion question = { "command", "Run this outside the sandbox?",
                              "It would run outside the sandbox, with all your rights and files.",
                              details, subjects };
    return kerf_consent_ask(gate, ticket, question, error);
}
