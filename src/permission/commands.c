/* commands.c: the gate's part for running commands. */
#include "permission/consent.h"
#include "permission/direct.h"
#include "permission/guards.h"
#include "permission/outside.h"
#include "permission/staged.h"

#include <string.h>

enum { CHANNEL_ERR = 2 };

static cJSON *
describe(const KerfWorkspace *workspace, const char *text, const KerfCommand *command)
{
    cJSON *details = kerf_json_object("command", kerf_json_string(text), NULL);
    if (command->cwd != NULL && strcmp(command->cwd, workspace->root) != 0)
        kerf_json_set(details, "cwd",
                      kerf_json_string(kerf_workspace_relative(workspace, command->cwd)));
    if (command->env != NULL && *command->env != NULL)
        kerf_json_set(details, "env", kerf_json_strv(command->env));
    return details;
}

/* A command that will be `staged` is asked about afterwards, so the mode does not ask now. */
static gboolean
allow_command(KerfGate *gate, KerfTicket *ticket, const char *text, const KerfCommand *command,
              gboolean staged, GError **error)
{
    KerfWorkspace *workspace = gate->workspace;
    const char *cwd = command->cwd != NULL ? command->cwd : workspace->root;
    g_autofree char *why = kerf_guard_read(gate, cwd, KERF_KIND_FOLDER);
    if (why == NULL && kerf_sandbox_is_lost(workspace->sandbox))
        why = g_strdup("There is no sandbox, so it would run with all your rights.");
    if (kerf_outside_is_wanted(gate, command))
        return kerf_outside_allow(gate, ticket, text, command, describe(workspace, text, command), error);
    if (why == NULL && !(staged ? ticket->unproven : kerf_consent_mode_asks(gate, ticket)))
        return TRUE;

    cJSON *details = describe(workspace, text, command);
    if (why == NULL && !staged && kerf_staged_is_wanted(gate, ticket))
        kerf_json_set(details, "obstacle",
                      kerf_json_string("Only the full sandbox can show its changes first."));
    return kerf_consent_ask(gate, ticket,
                            (KerfQuestion){ "command", "Run this command?", why, details, NULL }, error);
}

static gboolean
run_direct(KerfGate *gate, KerfTicket *ticket, const KerfCommand *command, KerfOutcome *outcome,
           GError **error)
{
    return kerf_direct_run(gate, ticket, command, &outcome->exit, error);
}

/* Where staging does not work, offers to run it direct. */
static gboolean
run_staged(KerfGate *gate, KerfTicket *ticket, const char *text, const KerfCommand *command,
           KerfOutcome *outcome, GError **error)
{
    g_autofree char *obstacle = NULL;
    gboolean started = kerf_staged_run(gate, ticket, text, command, outcome, &obstacle, error);
    if (obstacle == NULL)
        return started;

    gboolean ran = outcome->discarded;
    cJSON *details = describe(gate->workspace, text, command);
    kerf_json_set(details, "obstacle", kerf_json_string(obstacle));
    const char *question = ran ? "Run it again, on your files?" : "Run it on your files?";
    g_autoptr(GError) refusal = NULL;
    if (!kerf_consent_ask(gate, ticket, (KerfQuestion){ "command", question, NULL, details, NULL },
                          &refusal)) {
        g_prefix_error(&refusal, "%s kerf offered to run it on the real files. ", obstacle);
        if (ran)
            kerf_staged_discard(outcome, refusal->message);
        else
            g_propagate_error(error, g_steal_pointer(&refusal));
        return ran;
    }
    g_free(outcome->note);
    *outcome = (KerfOutcome){ 0 };
    const char *mark = "\nkerf: that run was staged and is discarded. This one is on the real files:\n";
    if (ran && command->on_output != NULL)
        command->on_output(CHANNEL_ERR, mark, strlen(mark), command->data);
    return run_direct(gate, ticket, command, outcome, error);
}

gboolean
kerf_gate_run(KerfGate *gate, KerfTicket *ticket, const char *text, const KerfCommand *command,
              KerfOutcome *outcome, GError **error)
{
    KerfWorkspace *workspace = gate->workspace;
    if (command->read_only)
        return workspace->ops->run(workspace, command, &outcome->exit, ticket->cancellable, error);
    gboolean staged =
        kerf_staged_is_wanted(gate, ticket) && workspace->sandbox->level == KERF_SANDBOX_FULL && !command->outside;
    return allow_command(gate, ticket, text, command, staged, error) &&
           (staged ? run_staged(gate, ticket, text, command, outcome, error)
                   : run_direct(gate, ticket, command, outcome, error));
}
