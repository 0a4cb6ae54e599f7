/* commands.c: the gate's part for running commands. */
#include "permission/consent.h"
#include "permission/direct.h"
#include "permission/guards.h"
#include "permission/outside.h"

static gboolean
allow_command(KerfGate *gate, KerfTicket *ticket, const char *text, const KerfCommand *command,
              GError **error)
{
    KerfWorkspace *workspace = gate->workspace;
    const char *cwd = command->cwd != NULL ? command->cwd : workspace->root;
    g_autofree char *why = kerf_guard_read(gate, cwd, KERF_KIND_FOLDER);
    if (why == NULL && kerf_sandbox_is_lost(workspace->sandbox))
        why = g_strdup("There is no sandbox, so it would run with all your rights.");
    gboolean leaves = kerf_outside_is_wanted(gate, command);
    if (why == NULL && !leaves && !kerf_consent_mode_asks(gate, ticket))
        return TRUE;

    cJSON *details = kerf_json_object("command", kerf_json_string(text), NULL);
    if (strcmp(cwd, workspace->root) != 0)
        kerf_json_set(details, "cwd", kerf_json_string(kerf_workspace_relative(workspace, cwd)));
    if (command->env != NULL && *command->env != NULL)
        kerf_json_set(details, "env", kerf_json_strv(command->env));
    if (leaves)
        return kerf_outside_allow(gate, ticket, text, command, details, error);
    return kerf_consent_ask(
        gate, ticket, (KerfQuestion){ "command", "Run this command?", why, .details = details },
        error);
}

gboolean
kerf_gate_run(KerfGate *gate, KerfTicket *ticket, const char *text, const KerfCommand *command,
              KerfExit *exit, GError **error)
{
    if (command->read_only)
        return gate->workspace->ops->run(gate->workspace, command, exit, ticket->cancellable,
                                         error);
    return allow_command(gate, ticket, text, command, error) &&
           kerf_direct_run(gate, ticket, command, exit, error);
}
