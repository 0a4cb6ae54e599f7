/* reads.c: the gate's part for reading. */
#include "permission/consent.h"
#include "permission/guards.h"

static gboolean
allow_read(KerfGate *gate, KerfTicket *ticket, const KerfFileInfo *info, GError **error)
{
    g_autofree char *why = kerf_guard_read(gate, info->path, info->kind);
    if (why == NULL)
        return TRUE;

    g_autofree char *key = g_strconcat(ticket->call_id, "\n", info->path, NULL);
    g_mutex_lock(&gate->lock);
    gboolean known = g_hash_table_contains(gate->readable, key);
    g_mutex_unlock(&gate->lock);
    if (known)
        return TRUE;

    const char *name = kerf_workspace_relative(gate->workspace, info->path);
    KerfQuestion question = { "access", "Let the agent read this?", why,
                              kerf_json_object("path", kerf_json_string(name), NULL), NULL };
    if (!kerf_consent_ask(gate, ticket, question, error))
        return FALSE;
    g_mutex_lock(&gate->lock);
    g_hash_table_add(gate->readable, g_steal_pointer(&key));
    g_mutex_unlock(&gate->lock);
    return TRUE;
}

KerfFileInfo *
kerf_gate_open(KerfGate *gate, KerfTicket *ticket, const char *path, GError **error)
{
    g_autoptr(KerfFileInfo) info = gate->workspace->ops->stat(gate->workspace, path, TRUE, error);
    if (info == NULL || !allow_read(gate, ticket, info, error))
        return NULL;
    if (info->kind == KERF_KIND_FILE)
        gate->listener.touched(info->path, gate->listener.data);
    return g_steal_pointer(&info);
}
