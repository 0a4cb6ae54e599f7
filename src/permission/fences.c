#include "permission/fences.h"

#include "base/error.h"
#include "permission/guards.h"

/* The search goes level by level, so it is the deepest folders that these leave out. */
enum { MOST_ENTRIES = 200000, MOST_FENCES = 256, SCANNED_AT_ONCE = 500 };

/* Packages come with sample keys and lists of certificates, which their programs need. */
static const char *const unsearched[] = { ".git", ".agents", "node_modules", "site-packages",
                                          NULL };

struct KerfSurvey {
    GMutex lock; /* held by whoever starts or joins `thread`, which meanwhile owns the rest */
    GThread *thread;
    gint stop;
    GPtrArray *rules; /* that it went by; NULL before the first search */
    GPtrArray *withheld, *frozen;
    GHashTable *versioned; /* those withheld of which git would commit a stand-in */
    GError *fault;         /* why it did not finish, as when a link was lost */
    gboolean warned;
};

typedef struct {
    KerfGate *gate;
    GQueue folders;
    const char *folder;
    guint entries;
    gboolean has_path_rules, full;
} Search;

static gboolean
is_forbidden(const Search *search, KerfRuleKind access, const char *path)
{
    const KerfSubject subjects[] = { { access, path, .free = TRUE }, { 0 } };
    return search->has_path_rules && kerf_rules_judge_by(search->gate, search->gate->survey->rules,
                                                         subjects, NULL) > KERF_VERDICT_ALLOW;
}

/* git would show such a file anyway, and would take a stand-in for a change to it. */
static gboolean
is_committed(KerfWorkspace *workspace, const char *path)
{
    g_auto(KerfImage) old = { 0 }, now = { 0 };
    return workspace->ops->committed(workspace, path, &old, NULL) && old.bytes != NULL &&
           workspace->ops->snapshot(workspace, path, &now, NULL) && now.bytes != NULL &&
           g_bytes_equal(old.bytes, now.bytes);
}

static void
add_fence(Search *search, GPtrArray *fences, const char *path, gboolean unless_committed)
{
    KerfWorkspace *workspace = search->gate->workspace;
    g_autoptr(GError) error = NULL;
    g_autoptr(KerfFileInfo) real = workspace->ops->stat(workspace, path, TRUE, &error);
    /* Other codes tell of the file, and not of the link. */
    if (workspace->server != NULL && g_error_matches(error, KERF_ERROR, KERF_ERROR_FAILED) &&
        search->gate->survey->fault == NULL)
        search->gate->survey->fault = g_steal_pointer(&error);
    if (real == NULL || (real->kind != KERF_KIND_FILE && real->kind != KERF_KIND_FOLDER) ||
        (unless_committed && (real->kind == KERF_KIND_FILE
                                  ? is_committed(workspace, real->path)
                                  : !kerf_secrets_name(search->gate->secrets, path, real->kind))))
        return;
    if (fences->len < MOST_FENCES)
        g_ptr_array_add(fences, g_steal_pointer(&real->path));
    else
        search->full = TRUE;
}

/* Returns whether what it holds needs no look. */
static gboolean
examine(Search *search, const char *path, KerfKind kind)
{
    KerfSurvey *survey = search->gate->survey;
    gboolean unreadable = is_forbidden(search, KERF_RULE_READ, path);
    if (unreadable || kerf_secrets_name(search->gate->secrets, path, kind)) {
        add_fence(search, survey->withheld, path, !unreadable);
        unreadable = TRUE;
    }
    if (is_forbidden(search, KERF_RULE_WRITE, path)) {
        g_autofree char *folder = g_path_get_dirname(path);
        if (search->folder == NULL || !is_forbidden(search, KERF_RULE_WRITE, folder))
            add_fence(search, survey->frozen, path, FALSE);
    }
    return unreadable;
}

static gboolean
visit(const char *folder, const char *name, KerfKind kind, gpointer data)
{
    Search *search = data;
    if (search->entries++ >= MOST_ENTRIES || g_atomic_int_get(&search->gate->survey->stop) ||
        search->gate->survey->fault != NULL)
        return FALSE;
    search->folder = folder;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!examine(search, path, kind) && kind == KERF_KIND_FOLDER &&
        !g_strv_contains(unsearched, name))
        g_queue_push_tail(&search->folders, g_steal_pointer(&path));
    return TRUE;
}

/* Elsewhere, only a rule that names one place is followed. */
static void
examine_named_places(Search *search)
{
    const GPtrArray *rules = search->gate->survey->rules;
    for (guint i = 0; i < rules->len; i++) {
        const KerfRuleEntry *entry = rules->pdata[i];
        if (entry->place == NULL || entry->verdict == KERF_VERDICT_ALLOW)
            continue;
        search->has_path_rules = TRUE;
        if (!kerf_workspace_contains(search->gate->workspace, entry->place))
            examine(search, entry->place, KERF_KIND_FOLDER);
    }
}

static gpointer
search_workspace(gpointer data)
{
    Search search = { .gate = data };
    KerfSurvey *survey = search.gate->survey;
    KerfWorkspace *workspace = search.gate->workspace;
    g_clear_error(&survey->fault);
    g_hash_table_remove_all(survey->versioned);
    g_ptr_array_set_size(survey->withheld, 0);
    g_ptr_array_set_size(survey->frozen, 0);
    g_clear_pointer(&survey->rules, g_ptr_array_unref);
    if ((survey->rules = kerf_rulebook_entries(search.gate->rules, NULL)) == NULL)
        survey->rules = g_ptr_array_new();
    examine_named_places(&search);
    for (const char *const *folder = workspace->folders; *folder != NULL; folder++) {
        search.folder = NULL;
        if (is_forbidden(&search, KERF_RULE_WRITE, *folder))
            add_fence(&search, survey->frozen, *folder, FALSE);
        g_queue_push_tail(&search.folders, g_strdup(*folder));
    }
    while (search.folders.head != NULL && search.entries < MOST_ENTRIES &&
           !g_atomic_int_get(&survey->stop) && survey->fault == NULL) {
        g_auto(GStrv) folders = g_new0(char *, SCANNED_AT_ONCE + 1);
        for (int i = 0; i < SCANNED_AT_ONCE; i++)
            folders[i] = g_queue_pop_head(&search.folders);
        workspace->ops->scan_all(workspace, (const char *const *)folders, visit, &search,
                                 &survey->fault);
    }
    g_queue_clear_full(&search.folders, g_free);
    for (guint i = 0; i < survey->withheld->len; i++) {
        if (workspace->ops->versioned(workspace, survey->withheld->pdata[i]))
            g_hash_table_add(survey->versioned, survey->withheld->pdata[i]);
    }
    if (search.full && !survey->warned)
        search.gate->listener.warn("Over 256 paths are secret or forbidden by rules, and commands "
                                   "can reach the deepest of them. Name their folders instead.",
                                   search.gate->listener.data);
    survey->warned |= search.full;
    return NULL;
}

static void
join(KerfSurvey *survey)
{
    if (survey->thread != NULL)
        g_thread_join(g_steal_pointer(&survey->thread));
}

static void
abandon(KerfSurvey *survey)
{
    g_atomic_int_set(&survey->stop, TRUE);
    join(survey);
    g_atomic_int_set(&survey->stop, FALSE);
}

KerfSurvey *
kerf_survey_new(void)
{
    KerfSurvey *survey = g_new0(KerfSurvey, 1);
    g_mutex_init(&survey->lock);
    survey->withheld = g_ptr_array_new_with_free_func(g_free);
    survey->frozen = g_ptr_array_new_with_free_func(g_free);
    survey->versioned = g_hash_table_new(NULL, NULL);
    return survey;
}

void
kerf_survey_free(KerfSurvey *survey)
{
    abandon(survey);
    g_clear_pointer(&survey->rules, g_ptr_array_unref);
    g_ptr_array_unref(survey->withheld);
    g_ptr_array_unref(survey->frozen);
    g_hash_table_unref(survey->versioned);
    g_clear_error(&survey->fault);
    g_mutex_clear(&survey->lock);
    g_free(survey);
}

void
kerf_survey_begin(KerfGate *gate)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gate->survey->lock);
    abandon(gate->survey);
    if (gate->workspace->sandbox->level != KERF_SANDBOX_NONE)
        gate->survey->thread = g_thread_new("kerf-survey", search_workspace, gate);
}

/* One that is missing may have moved with its folder. */
static gboolean
are_in_place(KerfWorkspace *workspace, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(KerfFileInfo) info = workspace->ops->stat(workspace, paths->pdata[i], TRUE, NULL);
        if (info == NULL || info->kind == KERF_KIND_NONE ||
            !g_str_equal(info->path, paths->pdata[i]))
            return FALSE;
    }
    return TRUE;
}

KerfFences
kerf_fences_for(KerfGate *gate, const KerfTicket *ticket, GError **error)
{
    KerfSurvey *survey = gate->survey;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&survey->lock);
    g_autoptr(GPtrArray) rules = kerf_rulebook_entries(gate->rules, NULL);
    join(survey);
    if (survey->rules == NULL || survey->fault != NULL || rules != survey->rules ||
        !are_in_place(gate->workspace, survey->withheld) ||
        !are_in_place(gate->workspace, survey->frozen))
        search_workspace(gate);
    if (survey->fault != NULL)
        kerf_fail(error, KERF_ERROR_FAILED,
                  "The command did not start, since the search for secret files failed. %s",
                  survey->fault->message);

    g_autoptr(GStrvBuilder) withheld = g_strv_builder_new(), frozen = g_strv_builder_new();
    g_autoptr(GStrvBuilder) masked = g_strv_builder_new();
    for (guint i = 0; i < survey->withheld->len; i++) {
        const char *path = survey->withheld->pdata[i];
        KerfSubject subjects[] = { kerf_guard_subject(gate, KERF_RULE_READ, path, KERF_KIND_FILE),
                                   { 0 } };
        subjects[0].free = FALSE;
        if (kerf_ticket_may_read(ticket, path) ||
            kerf_rules_judge_by(gate, survey->rules, subjects, NULL) == KERF_VERDICT_ALLOW)
            continue;
        g_strv_builder_add(withheld, path);
        if (g_hash_table_contains(survey->versioned, path))
            g_strv_builder_add(masked, path);
    }
    for (guint i = 0; i < survey->frozen->len; i++)
        g_strv_builder_add(frozen, survey->frozen->pdata[i]);
    return (KerfFences){ g_strv_builder_end(withheld), g_strv_builder_end(frozen),
                         g_strv_builder_end(masked) };
}

void
kerf_fences_clear(KerfFences *fences)
{
    g_strfreev(fences->withheld);
    g_strfreev(fences->frozen);
    g_strfreev(fences->masked);
}
