/* reads.c: the gate's part for reading. */
#include "permission/consent.h"
#include "permission/guards.h"

gboolean
kerf_ticket_may_read(const KerfTicket *ticket, const char *path)
{
    return ticket->readable != NULL && g_hash_table_contains(ticket->readable, path);
}

static gboolean
allow_read(KerfGate *gate, KerfTicket *ticket, const KerfFileInfo *info, GError **error)
{
    const KerfSubject subjects[] = {
        kerf_guard_subject(gate, KERF_RULE_READ, info->path, info->kind), { 0 }
    };
    if (kerf_ticket_may_read(ticket, info->path) ||
        (subjects[0].free && kerf_rules_judge(gate, subjects, NULL) == KERF_VERDICT_ALLOW))
        return TRUE;

    g_autofree char *why = kerf_guard_explain(gate, subjects);
    const char *name = kerf_workspace_relative(gate->workspace, info->path);
    KerfQuestion question = { "access", "Let the agent read this?", why,
                              kerf_json_object("path", kerf_json_string(name), NULL), subjects };
    if (!kerf_consent_ask(gate, ticket, question, error))
        return FALSE;
    if (ticket->readable == NULL)
        ticket->readable = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(ticket->readable, g_strdup(info->path));
    return TRUE;
}

KerfFileInfo *
kerf_gate_open(KerfGate *gate, KerfTicket *ticket, const char *path, GError **error)
{
    g_autoptr(KerfFileInfo) info = gate->workspace->ops->stat(gate->workspace, path, TRUE, error);
    if (info == NULL || !allow_read(gate, ticket, info, error))
        return NULL;
    if (info->kind == KERF_KIND_FILE)
        gate->listener.touched(ticket, info->path, gate->listener.data);
    return g_steal_pointer(&info);
}

gboolean
kerf_gate_is_secret(KerfGate *gate, const char *path, KerfKind kind)
{
    KerfSubject subjects[] = { kerf_guard_subject(gate, KERF_RULE_READ, path, kind), { 0 } };
    subjects[0].free = subjects[0].named == NULL;
    return kerf_rules_judge(gate, subjects, NULL) != KERF_VERDICT_ALLOW;
}

gboolean
kerf_gate_is_secret_at_desk(KerfGate *gate, const char *path, KerfKind kind)
{
    KerfWorkspace *desk = kerf_workspace_desk(gate->workspace);
    return kerf_secrets_name(gate->secrets, path, kind) || desk->ops->hides(desk, path);
}

gboolean
kerf_gate_is_protected(KerfGate *gate, const char *path)
{
    const KerfSubject subjects[] = { { KERF_RULE_WRITE, path, .free = TRUE }, { 0 } };
    return kerf_rules_judge(gate, subjects, NULL) != KERF_VERDICT_ALLOW;
}
