/* queries_review.c: switches staging, and lets the user amend a change that awaits approval. */
#include "extension/insight.h"
#include "permission/revision.h"
#include "session/query.h"
#include "session/site.h"
#include "workspace/diff.h"

/* A merge is put by the gate of the origin. */
static KerfGate *
gate_of(const KerfQuery *query)
{
    const KerfSite *site = query->parts->site;
    g_autoptr(KerfChangeset) merge =
        site != NULL ? kerf_gate_proposal(site->gate,
                                          kerf_json_get_string(query->members, "call_id", ""), NULL)
                     : NULL;
    return merge != NULL ? site->gate : query->parts->gate;
}

static KerfChangeset *
proposal_of(const KerfQuery *query, GError **error)
{
    return kerf_gate_proposal(gate_of(query), kerf_json_get_string(query->members, "call_id", ""),
                              error);
}

static cJSON *
proposed_file(const KerfQuery *query, GError **error)
{
    g_autoptr(KerfChangeset) proposal = proposal_of(query, error);
    if (proposal == NULL)
        return NULL;
    const KerfChange *change =
        kerf_revision_find(kerf_gate_workspace(gate_of(query)), proposal,
                           kerf_json_get_string(query->members, "path", ""), error);
    if (change == NULL)
        return NULL;
    gsize size;
    const guchar *bytes = g_bytes_get_data(change->after.bytes, &size);
    g_autofree char *base64 = g_base64_encode(bytes, size);
    return kerf_json_object("base64", kerf_json_string(base64), NULL);
}

static cJSON *
amended_diff(const KerfQuery *query, GError **error)
{
    const KerfWorkspace *workspace = kerf_gate_workspace(gate_of(query));
    g_autoptr(KerfChangeset) proposal = proposal_of(query, error);
    if (proposal == NULL)
        return NULL;
    g_autoptr(KerfChangeset) amended =
        kerf_revision_amend(workspace, proposal, kerf_json_get(query->members, "amend"), error);
    if (amended == NULL)
        return NULL;
    g_auto(KerfTicket) ticket = { "", query->cancellable, .unattended = TRUE };
    g_autofree char *warnings =
        gate_of(query) == query->parts->gate
            ? kerf_insight_examine(query->parts->agent.registry, &ticket, amended)
            : NULL;
    return kerf_json_object("files", kerf_diff_changeset(workspace, amended), "warnings",
                            kerf_json_string(warnings), NULL);
}

static cJSON *
review(const KerfQuery *query, GError **error G_GNUC_UNUSED)
{
    KerfGate *gate = query->parts->gate;
    gboolean was = kerf_gate_reviews(gate), on = kerf_json_get_bool(query->members, "on", was);
    kerf_gate_set_review(gate, on);
    if (on != was)
        kerf_history_emit(query->parts->agent.history,
                          kerf_json_typed("review", "on", kerf_json_bool(on), NULL));
    return kerf_json_object("on", kerf_json_bool(kerf_gate_reviews(gate)), NULL);
}

const KerfQueryKind kerf_queries_review[] = {
    { "review", review },
    { "proposed_file", proposed_file },
    { "amended_diff", amended_diff },
    { NULL, NULL },
};
