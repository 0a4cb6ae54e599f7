#include "permission/changes.h"

#include "base/error.h"
#include "base/paths.h"
#include "permission/guards.h"
#include "permission/revision.h"
#include "workspace/diff.h"

cJSON *
kerf_changes_propose(KerfGate *gate, KerfTicket *ticket, const KerfChangeset *changeset,
                     const cJSON *files, KerfQuestion question, GError **error)
{
    if (!kerf_gate_may_change(gate, ticket, error)) {
        cJSON_Delete(question.details);
        return NULL;
    }
    question.kind = "changes";
    question.details = question.details != NULL ? question.details : cJSON_CreateObject();
    kerf_json_set(question.details, "files", kerf_json_copy(files));

    g_mutex_lock(&gate->lock);
    g_hash_table_replace(gate->proposals, (gpointer)ticket->call_id, (gpointer)changeset);
    g_mutex_unlock(&gate->lock);
    cJSON *answer = kerf_consent_obtain(gate, ticket, question, error);
    g_mutex_lock(&gate->lock);
    g_hash_table_remove(gate->proposals, ticket->call_id);
    g_mutex_unlock(&gate->lock);
    return answer;
}

char *
kerf_changes_examine(KerfGate *gate, const KerfTicket *ticket, const KerfChangeset *changeset)
{
    return gate->listener.examine != NULL && !kerf_ticket_is_read_only(gate, ticket)
               ? gate->listener.examine(ticket, changeset, gate->listener.data)
               : NULL;
}

void
kerf_changes_pass_on(KerfTicket *ticket, const char *warnings, gboolean written)
{
    if (warnings == NULL)
        return;
    g_autofree char *earlier = ticket->warnings;
    ticket->warnings =
        g_strconcat(earlier != NULL ? earlier : "", earlier != NULL ? "\n\n" : "",
                    written ? "" : "About the change as it was proposed:\n", warnings, NULL);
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
write_all(KerfGate *gate, KerfTicket *ticket, const KerfChangeset *changeset, const cJSON *files,
          const cJSON *label, GError **error)
{
    kerf_gate_settle(gate);
    if (!gate->workspace->ops->apply(gate->workspace, changeset, label, error))
        return FALSE;
    if (kerf_json_first(files) != NULL) {
        g_atomic_int_inc(&gate->writes);
        gate->listener.applied(ticket, changeset, files, gate->listener.data);
        ticket->written = ticket->written != NULL ? ticket->written : cJSON_CreateArray();
        KERF_JSON_FOREACH(file, files)
            cJSON_AddItemToArray(ticket->written,
                                 kerf_json_pick(file, "path", "status", "kind", "from", NULL));
    }
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        if (!change->bulk)
            gate->listener.touched(ticket, change->path, gate->listener.data);
    }
    return TRUE;
}

gboolean
kerf_changes_write(KerfGate *gate, KerfTicket *ticket, const KerfChangeset *changeset,
                   const cJSON *files, const cJSON *answer, const cJSON *label, GError **error)
{
    g_auto(KerfRevision) revision = { 0 };
    /* The mode may have changed while the question was open. */
    if (!kerf_gate_may_change(gate, ticket, error) ||
        !kerf_revision_read(&revision, gate->workspace, changeset, answer, error))
        return FALSE;
    if (revision.changeset == NULL)
        return write_all(gate, ticket, changeset, files, label, error);

    g_autoptr(cJSON) revised = kerf_diff_changeset(gate->workspace, revision.changeset);
    if (kerf_json_first(revised) == NULL)
        return kerf_consent_refused(ticket, answer, error);
    if (!write_all(gate, ticket, revision.changeset, revised, label, error))
        return FALSE;
    g_autofree char *earlier = ticket->revision;
    ticket->revision = earlier != NULL ? g_strconcat(earlier, "\n\n", revision.report, NULL)
                                       : g_strdup(revision.report);
    return kerf_fail(error, KERF_ERROR_CONFLICT, "%s", revision.report);
}

GArray *
kerf_changes_subjects(KerfGate *gate, const KerfChangeset *changeset, gboolean asks)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    GArray *subjects = g_array_new(TRUE, TRUE, sizeof(KerfSubject));
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        /* A new folder is allowed with what it is made for. */
        gboolean serves =
            change->before.kind == KERF_KIND_NONE && i + 1 < changes->len &&
            kerf_path_is_within(((KerfChange *)changes->pdata[i + 1])->path, change->path);
        KerfSubject subject = change->bulk
                                  ? (KerfSubject){ KERF_RULE_WRITE, change->path, .free = TRUE }
                                  : kerf_guard_change(gate, change);
        subject.free = change->bulk || serves || (subject.free && !asks);
        g_array_append_val(subjects, subject);
    }
    return subjects;
}

/* Returns the yes, which is empty if none was needed. */
static cJSON *
allow_changes(KerfGate *gate, KerfTicket *ticket, const KerfChangeset *changeset,
              const cJSON *files, const char *warnings, GError **error)
{
    g_autoptr(GArray) array =
        kerf_changes_subjects(gate, changeset, kerf_consent_mode_asks(gate, ticket));
    const KerfSubject *subjects = (KerfSubject *)array->data;
    g_autofree char *why = kerf_guard_explain(gate, subjects);
    int count = cJSON_GetArraySize(files);
    g_autofree char *text = count == 1 ? g_strdup("Apply this change?")
                                       : g_strdup_printf("Apply these %d changes?", count);
    cJSON *details = kerf_json_object("warnings", kerf_json_string(warnings), NULL);
    return kerf_changes_propose(
        gate, ticket, changeset, files,
        (KerfQuestion){ .text = text, .why = why, .details = details, .subjects = subjects },
        error);
}

cJSON *
kerf_gate_apply(KerfGate *gate, KerfTicket *ticket, const KerfChangeset *changeset, GError **error)
{
    g_autoptr(cJSON) files = kerf_diff_changeset(gate->workspace, changeset);
    if (kerf_json_first(files) == NULL)
        return g_steal_pointer(&files);
    g_autofree char *warnings = kerf_changes_examine(gate, ticket, changeset);
    g_autoptr(cJSON) answer = allow_changes(gate, ticket, changeset, files, warnings, error);
    g_autoptr(cJSON) label = kerf_gate_label(gate);
    gboolean written =
        answer != NULL && kerf_changes_write(gate, ticket, changeset, files, answer, label, error);
    kerf_changes_pass_on(ticket, warnings, written);
    return written ? g_steal_pointer(&files) : NULL;
}

gboolean
kerf_gate_restore(KerfGate *gate, KerfTicket *ticket, const KerfChangeset *changeset,
                  const cJSON *details, const cJSON *marks, GError **error)
{
    g_autoptr(cJSON) files = kerf_diff_changeset(gate->workspace, changeset);
    g_autoptr(GPtrArray) changes = kerf_changeset_list(changeset);
    g_autoptr(cJSON) answer = NULL;
    if (changes->len > 0) {
        KerfQuestion question = { .text = kerf_json_get_string(details, "question", ""),
                                  .why = kerf_json_get_string(details, "why", NULL),
                                  .details = cJSON_CreateObject() };
        kerf_json_set(question.details, "changed_since",
                      kerf_json_copy(kerf_json_get(details, "changed_since")));
        if ((answer = kerf_changes_propose(gate, ticket, changeset, files, question, error)) ==
            NULL)
            return FALSE;
    }
    g_autoptr(cJSON) label = kerf_gate_label(gate);
    KERF_JSON_FOREACH(mark, marks)
        kerf_json_set(label, mark->string, kerf_json_copy(mark));
    return kerf_changes_write(gate, ticket, changeset, files, answer, label, error);
}
