#include "session/commit.h"

#include "base/error.h"
#include "base/output.h"
#include "base/text.h"
#include "session/commit_message.h"
#include "session/deed.h"
#include "session/own_work.h"
#include "workspace/committing.h"
#include "workspace/diff.h"

enum { NAMES_SHOWN = 8, SUBJECT_LENGTH = 100, SHORT_ID = 7 };

typedef struct {
    KerfDeed *deed;
    KerfCommitting *git;
    cJSON *files;
    GPtrArray *secrets; /* paths that are left out */
    KerfOutput *output; /* of the hooks, while they run */
} Job;

static gboolean
stage(Job *job, GError **error)
{
    KerfParts *parts = job->deed->parts;
    g_autoptr(GPtrArray) own = kerf_own_work_paths(parts, error);
    if (own == NULL)
        return FALSE;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < own->len; i++) {
        if (!kerf_committing_covers(job->git, own->pdata[i]))
            continue;
        if (kerf_own_work_is_private(parts->gate, own->pdata[i]))
            g_ptr_array_add(job->secrets, g_strdup(own->pdata[i]));
        else
            g_ptr_array_add(paths, own->pdata[i]);
    }
    if (paths->len == 0)
        return TRUE;
    if (!kerf_committing_stage(job->git, paths, job->deed->cancellable, error))
        return FALSE;
    job->files = kerf_diff_changeset(parts->agent.workspace, job->git->changes);
    return TRUE;
}

/* NULL if none is. */
static char *
describe_secrets(const Job *job)
{
    g_autofree char *names = kerf_deed_list(job->git->workspace, job->secrets, NAMES_SHOWN);
    return job->secrets->len > 0 ? g_strdup_printf("Left out, as it may hold secrets: %s.", names)
                                 : NULL;
}

static cJSON *
one_line(cJSON *line)
{
    cJSON *lines = cJSON_CreateArray();
    cJSON_AddItemToArray(lines, line);
    return lines;
}

/* With `git` it is taken or refused whole. */
static cJSON *
ask(const Job *job, const char *message)
{
    g_autofree char *secrets = describe_secrets(job);
    g_autofree char *why =
        job->deed->parts->site != NULL && job->git->branch == NULL
            ? g_strjoin(" ", "This commit stays in the worktree: /merge brings only its files.",
                        secrets, NULL)
            : g_strdup(secrets);
    g_autofree char *count = kerf_text_count(cJSON_GetArraySize(job->files), "file", "files");
    cJSON *effect = kerf_json_printf("%s: %s commit, of %s",
                                     job->git->branch != NULL ? job->git->branch : "detached HEAD",
                                     job->git->parent != NULL ? "a new" : "the first", count);
    return kerf_deed_ask(
        job->deed,
        kerf_json_object("kind", kerf_json_string("changes"), "question",
                         kerf_json_string("Commit this? A no with a reason redrafts."), "why",
                         kerf_json_string(why), "items", one_line(kerf_json_string(message)), "git",
                         one_line(effect), "files", kerf_json_copy(job->files), NULL));
}

static gboolean
run_hooks(const KerfCommand *command, KerfExit *exit, gpointer data, GError **error)
{
    const KerfDeed *deed = ((Job *)data)->deed;
    g_auto(KerfTicket) ticket = { .call_id = deed->call_id, .cancellable = deed->cancellable };
    return kerf_gate_try(deed->parts->gate, &ticket, command, exit, error);
}

static gboolean
receive(int channel, const char *bytes, gsize length, gpointer job)
{
    kerf_output_receive(channel, bytes, length, ((Job *)job)->output);
    return TRUE;
}

static void
show(const char *text, gpointer data)
{
    const KerfDeed *deed = data;
    kerf_history_emit(deed->parts->agent.history,
                      kerf_json_typed("tool_output", "call_id", kerf_json_string(deed->call_id),
                                      "text", kerf_json_string(text), NULL));
}

static gboolean
commit(Job *job, const char *message, const char *subject, GError **error)
{
    g_autoptr(KerfOutput) output = job->output = kerf_output_new(show, job->deed);
    g_autofree char *id = kerf_committing_finish(
        job->git, message, &(KerfHookRunner){ run_hooks, receive, job }, error);
    kerf_output_finish(output);
    g_autofree char *printed = kerf_output_text(output, KERF_OUTPUT_BOTH);
    if (id == NULL) {
        g_prefix_error(error, "Nothing was committed. ");
        kerf_deed_end_call(job->deed, KERF_DEED_FAILED, printed, NULL);
        if (!g_cancellable_is_cancelled(job->deed->cancellable))
            kerf_deed_note(job->deed, kerf_json_printf("The user ran /commit. %s\n%s",
                                                       (*error)->message, printed));
        return FALSE;
    }
    g_autofree char *short_id = g_strndup(id, SHORT_ID);
    g_autofree char *summary = g_strconcat("committed ", short_id, NULL);
    g_autofree char *text = g_strdup_printf("%s\n%s", message, printed);
    kerf_deed_end_call(job->deed, KERF_DEED_DONE, text, summary);
    kerf_deed_note(
        job->deed,
        kerf_json_printf("With /commit, the user committed this session's changes as %s \"%s\".",
                         short_id, subject));
    return TRUE;
}

/* Drafts until the user says yes, or no without a reason. */
static gboolean
negotiate(Job *job, const char *hint, GError **error)
{
    KerfDeed *deed = job->deed;
    const KerfAgent *agent = &deed->parts->agent;
    if (agent->provider == NULL)
        return kerf_fail(error, KERF_ERROR_INVALID, "%s", agent->setup);
    g_autoptr(GPtrArray) talk =
        kerf_commit_message_brief(agent, job->files, job->git->subjects, hint);
    for (;;) {
        g_autofree char *message = kerf_commit_message_draft(agent, talk, deed->cancellable, error);
        if (message == NULL)
            return FALSE;
        g_autofree char *first = g_strndup(message, strcspn(message, "\n"));
        g_autofree char *subject = kerf_text_headline(first, SUBJECT_LENGTH);
        kerf_deed_start_call(deed, subject);
        g_autoptr(cJSON) answer = ask(job, message);
        if (kerf_json_get_bool(answer, "allow", FALSE))
            return commit(job, message, subject, error);
        const char *reason = kerf_json_get_string(answer, "reason", "");
        kerf_deed_end_call(deed, KERF_DEED_DECLINED,
                           *reason != '\0' ? reason : "Nothing was committed.", NULL);
        if (*reason == '\0')
            return TRUE;
        kerf_commit_message_object(talk, reason);
    }
}

static gboolean
run(KerfDeed *deed, const char *hint, GError **error)
{
    g_autoptr(KerfCommitting) git =
        kerf_committing_new(deed->parts->agent.workspace, deed->cancellable, error);
    g_autoptr(GPtrArray) secrets = g_ptr_array_new_with_free_func(g_free);
    Job job = { deed, git, .secrets = secrets };
    if (git == NULL || !stage(&job, error))
        return FALSE;
    g_autoptr(cJSON) files = job.files;
    if (kerf_json_first(files) != NULL)
        return negotiate(&job, hint, error);
    g_autofree char *why = describe_secrets(&job);
    return kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is nothing to commit. %s",
                     why != NULL ? why : "No file that this session changed differs from HEAD.");
}

void
kerf_commit_turn(KerfParts *parts, const cJSON *command, GCancellable *cancellable)
{
    KerfDeed deed = kerf_deed_begin(parts, "commit", cancellable);
    GError *error = NULL;
    run(&deed, kerf_json_get_string(command, "hint", ""), &error);
    kerf_deed_end(&deed, error);
}
