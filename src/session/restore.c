#include "session/restore.h"

#include "agent/user_calls.h"
#include "base/error.h"
#include "base/text.h"
#include "session/deed.h"

enum { NAMES_SHOWN = 8, NAMES_TOLD = 50 };

typedef struct {
    KerfParts *parts;
    const KerfRestore *restore;
    KerfTicket ticket;
    cJSON *marks;
    gboolean wrote;
    char *left; /* the files that others changed, and that stay as they are */
} Job;

static void
tell_lost(KerfParts *parts, const GPtrArray *paths)
{
    g_autofree char *names = kerf_deed_list(parts->agent.workspace, paths, NAMES_SHOWN);
    g_autofree char *text = g_strdup_printf(
        "These cannot be restored, since no copy was kept or something else is in the way: %s.",
        names);
    if (paths->len > 0)
        kerf_history_warn(parts->agent.history, text);
}

void
kerf_restore_tell_gaps(KerfParts *parts, const cJSON *labels)
{
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) lost = g_ptr_array_new();
    KERF_JSON_FOREACH(label, labels) {
        const char *gap = kerf_json_get_string(label, "gap", NULL);
        if (gap != NULL && g_hash_table_add(told, (gpointer)gap))
            kerf_history_warn(parts->agent.history, gap);
        KERF_JSON_FOREACH(path, kerf_json_get(label, "lost")) {
            if (cJSON_IsString(path))
                g_ptr_array_add(lost, path->valuestring);
        }
    }
    tell_lost(parts, lost);
}

/* A sentence on those of `changes` that get no diff, or NULL. */
static cJSON *
describe_bulk(const KerfWorkspace *workspace, const GPtrArray *changes)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++) {
        const KerfChange *change = changes->pdata[i];
        if (change->bulk)
            g_ptr_array_add(paths, change->path);
    }
    g_autofree char *count = kerf_text_count(paths->len, "ignored path goes", "ignored paths go");
    g_autofree char *names = kerf_deed_list(workspace, paths, NAMES_SHOWN);
    return paths->len > 0 ? kerf_json_printf("%s back too: %s.", count, names) : NULL;
}

/* Takes `details`. */
static gboolean
offer(Job *job, const KerfChangeset *changeset, cJSON *details, GError **error)
{
    gboolean whole =
        kerf_gate_restore(job->parts->gate, &job->ticket, changeset, details, job->marks, error);
    job->wrote |= whole || job->ticket.revision != NULL;
    cJSON_Delete(details);
    return whole;
}

static gboolean
restore_untouched(Job *job, const KerfReversal *reversal, GError **error)
{
    g_autoptr(GPtrArray) changes = kerf_changeset_list(reversal->changeset);
    /* With nothing to do at all, an empty record still marks the turn as undone. */
    if (changes->len == 0 && reversal->disturbed->len > 0)
        return TRUE;
    const char *question = strcmp(job->restore->name, "redo") == 0
                               ? "Make these changes again?"
                               : "Put the files back like this?";
    return offer(job, reversal->changeset,
                 kerf_json_object("question", kerf_json_string(question), "why",
                                  describe_bulk(job->parts->agent.workspace, changes), NULL),
                 error);
}

static gboolean
restore_disturbed(Job *job, const KerfChangeset *sum, GError **error)
{
    KerfWorkspace *workspace = job->parts->agent.workspace;
    g_autoptr(KerfReversal) reversal = workspace->ops->reverse(workspace, sum, TRUE, error);
    if (reversal == NULL)
        return FALSE;
    g_autofree char *names = kerf_deed_list(workspace, reversal->disturbed, NAMES_SHOWN);
    cJSON *details = kerf_json_object(
        "question",
        kerf_json_printf("Change %s all the same?", reversal->disturbed->len == 1 ? "it" : "them"),
        "why", kerf_json_printf("Changed since, and not by the agent: %s.", names), "changed_since",
        kerf_json_bool(TRUE), NULL);
    if (offer(job, reversal->changeset, details, error))
        return TRUE;
    job->left = g_steal_pointer(&names);
    return FALSE;
}

static gboolean
restore_all(Job *job, GError **error)
{
    KerfWorkspace *workspace = job->parts->agent.workspace;
    g_autoptr(KerfChangeset) sum = workspace->ops->sum(workspace, job->restore->plan, error);
    g_autoptr(KerfReversal) reversal =
        sum != NULL ? workspace->ops->reverse(workspace, sum, FALSE, error) : NULL;
    /* Before the call's row, so that its diff is next to the question. */
    kerf_restore_tell_gaps(job->parts, job->restore->plan);
    if (reversal != NULL)
        tell_lost(job->parts, reversal->lost);
    if (reversal != NULL && reversal->spares_git)
        kerf_history_warn(job->parts->agent.history,
                          "git's commits, branches and index stay as they are.");
    kerf_history_record(job->parts->agent.history,
                        kerf_json_typed("tool_start", "call_id",
                                        kerf_json_string(job->ticket.call_id), "name",
                                        kerf_json_string(job->restore->name), "subject",
                                        kerf_json_string(job->restore->subject), NULL));
    return reversal != NULL && restore_untouched(job, reversal, error) &&
           (reversal->disturbed->len == 0 || restore_disturbed(job, sum, error));
}

/* The gate's refusals are worded for the model. */
static cJSON *
describe_outcome(const Job *job, const GError *error)
{
    if (error == NULL)
        return kerf_json_string("Done.");
    if (job->ticket.revision != NULL)
        return kerf_json_string("Only the parts that you chose were restored.");
    if (!job->ticket.denied && error->code != KERF_ERROR_CANCELLED)
        return kerf_json_string(error->message);
    return job->left != NULL ? kerf_json_printf("Left alone, as changed since: %s.", job->left)
                             : kerf_json_string("Nothing was changed.");
}

gboolean
kerf_restore_run(KerfParts *parts, const KerfRestore *restore, GCancellable *cancellable)
{
    const cJSON *first = kerf_json_first(restore->plan);
    g_autofree char *id = kerf_user_calls_new_command_id();
    g_autoptr(cJSON) marks = kerf_json_pick(first, "session", NULL);
    kerf_json_set(marks, "kind",
                  kerf_json_string(strcmp(restore->name, "redo") == 0 ? "redo" : "undo"));
    kerf_json_set(marks, "of", kerf_json_copy(kerf_json_get(first, "turn")));
    kerf_json_set(marks, "title", kerf_json_string(restore->subject));
    kerf_json_set(marks, "unspoken", restore->unspoken ? kerf_json_bool(TRUE) : NULL);

    Job job = { parts, restore, { id, cancellable, .by_user = TRUE }, .marks = marks };
    g_autoptr(GError) error = NULL;
    gboolean whole = restore_all(&job, &error);
    kerf_history_record(
        parts->agent.history,
        kerf_json_typed("tool_result", "call_id", kerf_json_string(id), "name",
                        kerf_json_string(restore->name), "text", describe_outcome(&job, error),
                        "error", kerf_json_bool(!whole), "duration_ms", kerf_json_int(0), "denied",
                        job.ticket.denied ? kerf_json_bool(TRUE) : NULL, NULL));
    kerf_ticket_clear(&job.ticket);
    g_free(job.left);
    return job.wrote;
}

static const char *
latest_prompt(KerfHistory *history)
{
    const GPtrArray *messages = kerf_history_messages(history);
    for (guint i = messages->len; i-- > 0;) {
        if (kerf_json_get(messages->pdata[i], "turn") != NULL)
            return kerf_json_get_string(messages->pdata[i], "turn", NULL);
    }
    return NULL;
}

/* From the store, since `kerf undo` in another terminal does not write to this session. */
char *
kerf_restore_note(KerfParts *parts)
{
    KerfWorkspace *workspace = parts->agent.workspace;
    if (kerf_history_messages(parts->agent.history)->len == 0)
        return NULL;
    g_autoptr(cJSON) labels =
        workspace->ops->labels(workspace, parts->id, latest_prompt(parts->agent.history), NULL);
    g_autoptr(cJSON) restores = cJSON_CreateArray();
    KERF_JSON_FOREACH(label, labels) {
        if (kerf_json_get(label, "of") != NULL && kerf_json_get(label, "unspoken") == NULL)
            cJSON_AddItemReferenceToArray(restores, label);
    }
    g_autoptr(KerfChangeset) sum =
        restores->child != NULL ? workspace->ops->sum(workspace, restores, NULL) : NULL;
    g_autoptr(GPtrArray) changes = sum != NULL ? kerf_changeset_list(sum) : g_ptr_array_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++) {
        if (!((KerfChange *)changes->pdata[i])->bulk)
            g_ptr_array_add(paths, ((KerfChange *)changes->pdata[i])->path);
    }
    g_autofree char *names = kerf_deed_list(workspace, paths, NAMES_TOLD);
    return paths->len > 0 ? g_strdup_printf(
                                "With undo or redo, the user has put these back as they were at an "
                                "earlier point, so read them again before you rely on them: %s.",
                                names)
                          : NULL;
}
