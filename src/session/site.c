#include "session/site.h"

#include "journal/catalog.h"
#include "session/own_work.h"

static cJSON *
on_ask(const KerfTicket *ticket, cJSON *approval, gpointer data)
{
    KerfSite *site = ((KerfParts *)data)->site;
    return site->ask(ticket, approval, site->data);
}

/* The origin's files are not this session's, so it keeps no note of them. */
static void
on_applied(G_GNUC_UNUSED const KerfTicket *ticket, G_GNUC_UNUSED const KerfChangeset *changeset,
           G_GNUC_UNUSED const cJSON *files, G_GNUC_UNUSED gpointer data)
{
}

static void
on_touched(G_GNUC_UNUSED const KerfTicket *ticket, G_GNUC_UNUSED const char *path,
           G_GNUC_UNUSED gpointer data)
{
}

static void
on_warn(const char *text, gpointer data)
{
    kerf_history_warn(((KerfParts *)data)->agent.history, text);
}

static gboolean
is_secret(const char *path, gpointer gate)
{
    return kerf_own_work_is_private(gate, path);
}

gboolean
kerf_site_open(KerfParts *parts, GPtrArray *notices, GCancellable *cancellable, GError **error)
{
    KerfSite *site = parts->site = g_new0(KerfSite, 1);
    site->origin = g_steal_pointer(&parts->agent.workspace);
    site->rules = g_steal_pointer(&parts->rules);
    KerfGateListener listener = {
        .ask = on_ask, .applied = on_applied, .touched = on_touched, .warn = on_warn, .data = parts
    };
    site->gate = kerf_gate_new(site->origin, site->rules, parts->agent.settings, parts->id,
                               KERF_MODE_NORMAL, &listener);

    g_autoptr(GPtrArray) more = g_ptr_array_new_with_free_func(g_free);
    KerfWorktree wanted = { site->origin, .session = parts->id, .is_secret = is_secret,
                            .data = site->gate };
    site->worktree = kerf_worktree_open(&wanted, parts->agent.settings, more, cancellable, error);
    if (site->worktree == NULL)
        return FALSE;
    for (guint i = 0; i < more->len; i++) {
        if (!g_ptr_array_find_with_equal_func(notices, more->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(notices, g_strdup(more->pdata[i]));
    }
    parts->agent.workspace = site->worktree->workspace;
    parts->rules =
        kerf_rulebook_new(parts->agent.workspace, kerf_settings_rules(parts->settings), error);
    return parts->rules != NULL;
}

KerfMerge *
kerf_site_survey(KerfParts *parts, gboolean bold, GCancellable *cancellable, GError **error)
{
    g_autoptr(GPtrArray) written = kerf_own_work_paths(parts, error);
    return written != NULL
               ? kerf_merge_new(parts->site->worktree, written, bold, cancellable, error)
               : NULL;
}

/* Without a file the session could not be resumed, and the work would be out of reach. */
static void
keep_in_reach(const char *root, const char *id)
{
    g_autoptr(cJSON) title =
        kerf_json_typed("title", "title", kerf_json_string("A worktree with unmerged work"), NULL);
    KerfJournal *journal = kerf_journal_new(root, id);
    kerf_journal_append(journal, title, NULL);
    kerf_journal_free(journal);
}

static KerfWorktreeFate
decide_fate(KerfParts *parts)
{
    const char *root = parts->site->origin->journals;
    g_autoptr(KerfMerge) merge = kerf_site_survey(parts, FALSE, NULL, NULL);
    gboolean saved = kerf_catalog_has(root, parts->id);
    if (merge != NULL && kerf_merge_is_empty(merge))
        return saved ? KERF_WORKTREE_REMOVE : KERF_WORKTREE_FORGET;
    if (!saved)
        keep_in_reach(root, parts->id);
    return KERF_WORKTREE_KEEP;
}

void
kerf_site_close(KerfParts *parts)
{
    KerfSite *site = parts->site;
    if (site->worktree != NULL)
        kerf_worktree_close(site->worktree, parts->moves ? KERF_WORKTREE_KEEP : decide_fate(parts));
    parts->agent.workspace = NULL;
    kerf_gate_free(site->gate);
    kerf_rulebook_free(site->rules);
    site->origin->ops->free(site->origin);
    g_clear_pointer(&parts->site, g_free);
}
