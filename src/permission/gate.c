#include "permission/gate.h"

#include "base/error.h"
#include "base/paths.h"
#include "permission/revision.h"
#include "permission/secrets.h"
#include "workspace/diff.h"

struct KerfGate {
    KerfWorkspace *workspace;
    char *session;
    KerfMode mode;
    KerfGateListener listener;

    GMutex lock;
    GHashTable *readable;  /* "call id, newline, path": a tool may look at one path several times */
    GHashTable *proposals; /* the changesets that await an answer, by call id; both borrowed */
};

KerfGate *
kerf_gate_new(KerfWorkspace *workspace, const char *session, KerfMode mode,
              const KerfGateListener *listener)
{
    KerfGate *gate = g_new(KerfGate, 1);
    *gate = (KerfGate){ workspace, g_strdup(session), mode, *listener,
                        .readable = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    gate->proposals = g_hash_table_new(g_str_hash, g_str_equal);
    g_mutex_init(&gate->lock);
    return gate;
}

void
kerf_gate_free(KerfGate *gate)
{
    g_hash_table_unref(gate->readable);
    g_hash_table_unref(gate->proposals);
    g_mutex_clear(&gate->lock);
    g_free(gate->session);
    g_free(gate);
}

KerfWorkspace *
kerf_gate_workspace(KerfGate *gate)
{
    return gate->workspace;
}

static gboolean
deny_unattended(const char *why, GError **error)
{
    if (why != NULL)
        return kerf_fail(
            error, KERF_ERROR_DENIED,
            "Denied: this needs the user's approval, and nobody is here to give it. %s", why);
    return kerf_fail(error, KERF_ERROR_DENIED,
                     "Denied: this needs the user's approval, and nobody is here to give it. "
                     "Started with --auto, kerf would allow it.");
}

static gboolean
deny_refused(const cJSON *answer, GError **error)
{
    const char *reason = kerf_json_get_string(answer, "reason", "");
    if (*reason != '\0')
        return kerf_fail(error, KERF_ERROR_DENIED, "The user refused this, and said: %s", reason);
    return kerf_fail(error, KERF_ERROR_DENIED,
                     "The user refused this. Do not try it again another way; if the reason is "
                     "not plain, ask.");
}

/* Returns the answer if it is a yes. `why` is NULL when it is only the mode that asks. Takes
 * `details`. */
static cJSON *
obtain_consent(KerfGate *gate, KerfTicket *ticket, const char *kind, const char *question,
               const char *why, cJSON *details, GError **error)
{
    g_autoptr(cJSON) approval = details;
    if (gate->listener.ask == NULL) {
        ticket->denied = TRUE;
        deny_unattended(why, error);
        return NULL;
    }

    kerf_json_set(approval, "kind", kerf_json_string(kind));
    kerf_json_set(approval, "question", kerf_json_string(question));
    kerf_json_set(approval, "why", kerf_json_string(why));
    g_autoptr(cJSON) answer =
        gate->listener.ask(ticket, g_steal_pointer(&approval), gate->listener.data);
    if (kerf_json_get_bool(answer, "allow", FALSE))
        return g_steal_pointer(&answer);
    if (answer == NULL) {
        kerf_fail(error, KERF_ERROR_CANCELLED, "Interrupted by the user; nothing was done.");
        return NULL;
    }
    ticket->denied = TRUE;
    deny_refused(answer, error);
    return NULL;
}

static gboolean
ask(KerfGate *gate, KerfTicket *ticket, const char *kind, const char *question, const char *why,
    cJSON *details, GError **error)
{
    g_autoptr(cJSON) answer = obtain_consent(gate, ticket, kind, question, why, details, error);
    return answer != NULL;
}

static gboolean
mode_asks(const KerfGate *gate, const KerfTicket *ticket)
{
    return (gate->mode != KERF_MODE_AUTO && !ticket->by_user) || ticket->unproven;
}

/* Why reading `path` needs a yes in every mode, or NULL. */
static char *
why_guarded(KerfGate *gate, const char *path, KerfKind kind)
{
    const char *name = kerf_workspace_relative(gate->workspace, path);
    if (kerf_is_secret(gate->workspace, path, kind))
        return g_strdup_printf("%s may hold secrets.", name);
    if (!kerf_path_is_within(path, gate->workspace->root))
        return g_strdup_printf("%s is outside the workspace.", name);
    return NULL;
}

static gboolean
has_component(const char *path, const char *name)
{
    g_auto(GStrv) components = g_strsplit(path, "/", -1);
    for (char **component = components; *component != NULL; component++) {
        /* Some file systems ignore case. */
        if (g_ascii_strcasecmp(*component, name) == 0)
            return TRUE;
    }
    return FALSE;
}

static char *
why_write_guarded(KerfGate *gate, const KerfChange *change)
{
    const char *name = kerf_workspace_relative(gate->workspace, change->path);
    gboolean is_folder = change->before.bytes == NULL && change->after.bytes == NULL;
    char *why = why_guarded(gate, change->path, is_folder ? KERF_KIND_FOLDER : KERF_KIND_FILE);
    if (why == NULL && has_component(name, ".git"))
        why = g_strdup_printf("%s is git's own data, which can name programs to run.", name);
    if (why == NULL && has_component(name, ".agents"))
        why = g_strdup_printf("%s is kerf's own data or configuration.", name);
    return why;
}

static gboolean
allow_read(KerfGate *gate, KerfTicket *ticket, const KerfFileInfo *info, GError **error)
{
    g_autofree char *why = why_guarded(gate, info->path, info->kind);
    if (why == NULL)
        return TRUE;

    g_autofree char *key = g_strconcat(ticket->call_id, "\n", info->path, NULL);
    g_mutex_lock(&gate->lock);
    gboolean known = g_hash_table_contains(gate->readable, key);
    g_mutex_unlock(&gate->lock);
    if (known)
        return TRUE;

    const char *name = kerf_workspace_relative(gate->workspace, info->path);
    if (!ask(gate, ticket, "access", "Let the agent read this?", why,
             kerf_json_object("path", kerf_json_string(name), NULL), error))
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

/* Returns the yes, which is empty if none was needed. */
static cJSON *
allow_changes(KerfGate *gate, KerfTicket *ticket, const KerfChangeset *changeset,
              const cJSON *files, GError **error)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    g_autofree char *why = NULL;
    for (guint i = 0; why == NULL && i < changes->len; i++)
        why = why_write_guarded(gate, changes->pdata[i]);
    if (why == NULL && !mode_asks(gate, ticket))
        return cJSON_CreateObject();

    int count = cJSON_GetArraySize(files);
    g_autofree char *question = count == 1 ? g_strdup("Apply this change?")
                                           : g_strdup_printf("Apply these %d changes?", count);
    g_mutex_lock(&gate->lock);
    g_hash_table_replace(gate->proposals, (gpointer)ticket->call_id, (gpointer)changeset);
    g_mutex_unlock(&gate->lock);
    cJSON *answer = obtain_consent(gate, ticket, "changes", question, why,
                                   kerf_json_object("files", kerf_json_copy(files), NULL), error);
    g_mutex_lock(&gate->lock);
    g_hash_table_remove(gate->proposals, ticket->call_id);
    g_mutex_unlock(&gate->lock);
    return answer;
}

KerfChangeset *
kerf_gate_proposal(KerfGate *gate, const char *call_id, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gate->lock);
    const KerfChangeset *changeset = g_hash_table_lookup(gate->proposals, call_id);
    if (changeset != NULL)
        return kerf_changeset_copy(changeset);
    kerf_fail(error, KERF_ERROR_NOT_FOUND, "No change of that call awaits an answer.");
    return NULL;
}

static gboolean
write_changes(KerfGate *gate, const KerfTicket *ticket, const KerfChangeset *changeset,
              const cJSON *files, GError **error)
{
    if (!gate->workspace->ops->apply(gate->workspace, changeset, gate->session, error))
        return FALSE;
    gate->listener.applied(ticket, files, gate->listener.data);
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++)
        gate->listener.touched(((KerfChange *)changes->pdata[i])->path, gate->listener.data);
    return TRUE;
}

/* Always sets `error`, since the tool has not had its way. */
static void
write_revision(KerfGate *gate, KerfTicket *ticket, const KerfRevision *revision,
               const cJSON *answer, GError **error)
{
    g_autoptr(cJSON) files = kerf_diff_changeset(gate->workspace, revision->changeset);
    if (kerf_json_first(files) == NULL) {
        ticket->denied = TRUE;
        deny_refused(answer, error);
    } else if (write_changes(gate, ticket, revision->changeset, files, error)) {
        g_autofree char *earlier = ticket->revision;
        ticket->revision = earlier != NULL ? g_strconcat(earlier, "\n\n", revision->report, NULL)
                                           : g_strdup(revision->report);
        kerf_fail(error, KERF_ERROR_CONFLICT, "%s", revision->report);
    }
}

cJSON *
kerf_gate_apply(KerfGate *gate, KerfTicket *ticket, const KerfChangeset *changeset, GError **error)
{
    g_autoptr(cJSON) files = kerf_diff_changeset(gate->workspace, changeset);
    if (kerf_json_first(files) == NULL)
        return g_steal_pointer(&files);
    g_autoptr(cJSON) answer = allow_changes(gate, ticket, changeset, files, error);
    g_auto(KerfRevision) revision = { 0 };
    if (answer == NULL || !kerf_revision_read(&revision, gate->workspace, changeset, answer, error))
        return NULL;
    if (revision.changeset != NULL) {
        write_revision(gate, ticket, &revision, answer, error);
        return NULL;
    }
    return write_changes(gate, ticket, changeset, files, error) ? g_steal_pointer(&files) : NULL;
}

static gboolean
allow_command(KerfGate *gate, KerfTicket *ticket, const char *text, const KerfCommand *command,
              GError **error)
{
    KerfWorkspace *workspace = gate->workspace;
    const char *cwd = command->cwd != NULL ? command->cwd : workspace->root;
    g_autofree char *why = why_guarded(gate, cwd, KERF_KIND_FOLDER);
    if (why == NULL && workspace->sandbox->reason != NULL)
        why = g_strdup("There is no sandbox, so it would run with all your rights.");
    if (why == NULL && !mode_asks(gate, ticket))
        return TRUE;

    cJSON *details = kerf_json_object("command", kerf_json_string(text), NULL);
    if (strcmp(cwd, workspace->root) != 0)
        kerf_json_set(details, "cwd", kerf_json_string(kerf_workspace_relative(workspace, cwd)));
    if (command->env != NULL && *command->env != NULL)
        kerf_json_set(details, "env", kerf_json_strv(command->env));
    return ask(gate, ticket, "command", "Run this command?", why, details, error);
}

gboolean
kerf_gate_run(KerfGate *gate, KerfTicket *ticket, const char *text, const KerfCommand *command,
              KerfExit *exit, GError **error)
{
    return (command->read_only || allow_command(gate, ticket, text, command, error)) &&
           gate->workspace->ops->run(gate->workspace, command, exit, ticket->cancellable, error);
}
