#include "permission/staged.h"

#include "base/error.h"
#include "base/text.h"
#include "permission/changes.h"
#include "permission/guards.h"
#include "workspace/diff.h"
#include "workspace/stage.h"

#include <string.h>

enum { MOST_LINES = 12 };

typedef struct {
    KerfGate *gate;
    KerfTicket *ticket;
    const KerfErrand *errand;
    KerfStage *stage;
    cJSON *files;
} Review;

/* Only a stage lets such a rule ask, or cover a file that does not exist yet. */
static gboolean
rules_restrict_writing(KerfGate *gate)
{
    g_autoptr(GPtrArray) entries = kerf_rulebook_entries(gate->rules, NULL);
    for (guint i = 0; entries != NULL && i < entries->len; i++) {
        const KerfRuleEntry *entry = entries->pdata[i];
        if (entry->verdict != KERF_VERDICT_ALLOW &&
            (entry->rule.kind == KERF_RULE_WRITE || entry->rule.kind == KERF_RULE_PATH))
            return TRUE;
    }
    return FALSE;
}

gboolean
kerf_staged_is_for_rules(KerfGate *gate)
{
    return kerf_gate_reviews(gate) && rules_restrict_writing(gate);
}

gboolean
kerf_staged_is_wanted(KerfGate *gate, const KerfTicket *ticket)
{
    return !ticket->by_user && kerf_gate_reviews(gate) &&
           ((kerf_gate_mode(gate) != KERF_MODE_AUTO && !ticket->configured) ||
            rules_restrict_writing(gate));
}

void
kerf_staged_discard(KerfOutcome *outcome, const char *why)
{
    outcome->discarded = TRUE;
    g_free(outcome->note);
    outcome->note = g_strconcat(
        "The command ran on a copy, and none of its changes to files or to git were kept. ", why,
        NULL);
}

static char *
name_of(const Review *review, const char *path)
{
    const char *name = kerf_workspace_relative(review->gate->workspace, path);
    return kerf_text_from_bytes(name, strlen(name));
}

/* NULL if there are none. */
static cJSON *
first_lines(const GPtrArray *lines)
{
    cJSON *list = lines->len > 0 ? cJSON_CreateArray() : NULL;
    guint count = lines->len <= MOST_LINES ? lines->len : MOST_LINES - 1;
    for (guint i = 0; i < count; i++)
        cJSON_AddItemToArray(list, kerf_json_string(lines->pdata[i]));
    if (count < lines->len)
        cJSON_AddItemToArray(list, kerf_json_printf("and %u more", lines->len - count));
    return list;
}

/* The outermost folder that goes with the file at `path`, or else that file. */
static const KerfChange *
outermost_deleted(const KerfChangeset *changes, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    const KerfChange *parent = kerf_changeset_find(changes, folder);
    return parent != NULL && parent->after.kind != KERF_KIND_FOLDER
               ? outermost_deleted(changes, parent->path)
               : kerf_changeset_find(changes, path);
}

/* A line for each lost file, or for the folder that goes with it. */
static GPtrArray *
describe_losses(const Review *review)
{
    const GPtrArray *paths = review->stage->losses;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint first = 0, end = 0; first < paths->len; first = end) {
        const KerfChange *top = outermost_deleted(review->stage->changes, paths->pdata[first]);
        while (end < paths->len &&
               outermost_deleted(review->stage->changes, paths->pdata[end]) == top)
            end++;
        g_autofree char *name = name_of(review, end - first > 1 ? top->path : paths->pdata[first]);
        g_ptr_array_add(lines, end - first > 1
                                   ? g_strdup_printf("%u files in %s/", end - first, name)
                                   : g_strdup(name));
    }
    return lines;
}

/* Its changes need no yes if rules allow the command, or else each file that it shows. Either way,
 * an ask rule for the command was put to the user before it ran. */
static GArray *
subjects_of(const Review *review, gboolean shows)
{
    KerfGate *gate = review->gate;
    const KerfStage *stage = review->stage;
    const KerfSubject command[] = { kerf_errand_subject(review->errand), { 0 } };
    if (!shows || review->ticket->waived || kerf_gate_mode(gate) == KERF_MODE_AUTO ||
        kerf_rules_judge(gate, command, NULL) == KERF_VERDICT_ALLOW)
        return kerf_changes_subjects(gate, stage->changes, FALSE);

    g_autoptr(GArray) by_file = kerf_changes_subjects(gate, stage->changes, TRUE);
    g_auto(GStrv) for_command = kerf_rules_suggest(gate, command);
    if (stage->losses->len + stage->git->len == 0 &&
        (for_command == NULL ||
         kerf_rules_judge(gate, (KerfSubject *)by_file->data, NULL) == KERF_VERDICT_ALLOW))
        return g_steal_pointer(&by_file);
    return g_array_append_val(kerf_changes_subjects(gate, stage->changes, FALSE), command[0]);
}

/* For the model, which sees no diff. */
static char *
describe_changes(const Review *review)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new(), losses = describe_losses(review);
    KERF_JSON_FOREACH(file, review->files)
        g_ptr_array_add(paths, (gpointer)kerf_json_get_string(file, "path", ""));
    const struct {
        const char *lead;
        const GPtrArray *names;
    } parts[] = { { "\nFiles: ", paths },
                  { "\nIgnored files to delete: ", losses },
                  { "\ngit: ", review->stage->git } };
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *line = kerf_stage_list(parts[i].lead, parts[i].names);
        g_string_append(text, parts[i].names->len > 0 ? line : "");
    }
    return g_string_free(text, FALSE);
}

static cJSON *
ask(const Review *review, gboolean shows, const char *warnings, GError **error)
{
    const KerfStage *stage = review->stage;
    g_autoptr(GPtrArray) losses = describe_losses(review);
    g_autoptr(GArray) array = subjects_of(review, shows);
    const KerfSubject *subjects = (KerfSubject *)array->data;
    g_autofree char *why = kerf_guard_explain(review->gate, subjects);
    cJSON *details = kerf_json_object(
        "command", kerf_json_string(review->errand->text), "exit_code",
        kerf_json_int(stage->exit.code), "git", first_lines(stage->git), "deleted",
        first_lines(losses), "ignored", stage->ignored > 0 ? kerf_json_int(stage->ignored) : NULL,
        "warnings", kerf_json_string(warnings), NULL);
    const char *question = stage->exit.end == KERF_END_TIMED_OUT
                               ? "It timed out. Apply what it changed?"
                           : stage->exit.code != 0 ? "It failed. Apply what it changed?"
                                                   : "Apply what it changed?";
    return kerf_changes_propose(
        review->gate, review->ticket, stage->changes, review->files,
        (KerfQuestion){ .text = question, .why = why, .details = details, .subjects = subjects },
        error);
}

static char *
report_applied(const Review *review, gboolean revised)
{
    const KerfStage *stage = review->stage;
    if (revised && stage->ignored + stage->losses->len + stage->git->len > 0)
        return g_strdup("Since the user revised its changes, those to ignored files and to git "
                        "were not kept.");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < stage->left_out->len; i++)
        g_ptr_array_add(names, name_of(review, stage->left_out->pdata[i]));
    return names->len > 0 ? kerf_stage_list("Sockets and pipes are not kept: ", names) : NULL;
}

/* Returns an obstacle, if the command could write what kerf cannot. */
static char *
settle(const Review *review, KerfOutcome *outcome)
{
    const KerfStage *stage = review->stage;
    KerfTicket *ticket = review->ticket;
    g_autoptr(GError) error = NULL;
    gboolean asks =
        kerf_json_first(review->files) != NULL || stage->losses->len > 0 || stage->git->len > 0;
    g_autofree char *warnings = kerf_changes_examine(review->gate, ticket, stage->changes);
    g_autoptr(cJSON) answer = ask(review, asks, warnings, &error);
    g_autoptr(cJSON) label = kerf_gate_label(review->gate);
    kerf_json_set(label, "asked", asks ? kerf_json_bool(TRUE) : NULL);

    gsize revisions = ticket->revision != NULL ? strlen(ticket->revision) : 0;
    if (error == NULL) {
        review->gate->workspace->ops->freshen(review->gate->workspace, review->stage);
        kerf_changes_write(review->gate, ticket, stage->changes, review->files, answer, label,
                           &error);
    }
    kerf_changes_pass_on(ticket, warnings, error == NULL);
    outcome->ignored = error == NULL ? stage->ignored : 0;
    gboolean revised = ticket->revision != NULL && strlen(ticket->revision) > revisions;
    if (error == NULL || revised) {
        outcome->note = report_applied(review, revised);
        return NULL;
    }
    g_autofree char *changes = describe_changes(review);
    g_autofree char *why = g_strconcat(error->message, changes, NULL);
    kerf_staged_discard(outcome, why);
    gboolean forbidden = error->code == KERF_ERROR_DENIED && !ticket->denied &&
                         !kerf_ticket_is_read_only(review->gate, ticket);
    return forbidden ? g_strdup(error->message) : NULL;
}

/* Returns an obstacle, or NULL. */
static char *
review_stage(Review *review, KerfOutcome *outcome)
{
    const KerfStage *stage = review->stage;
    g_autoptr(GPtrArray) changes = kerf_changeset_list(stage->changes);
    outcome->exit = stage->exit;
    if (g_cancellable_is_cancelled(review->ticket->cancellable)) {
        kerf_staged_discard(outcome, "The user interrupted it.");
    } else if (stage->obstacle != NULL) {
        outcome->discarded = stage->ran;
        return g_strdup(stage->obstacle);
    } else if (stage->conflict != NULL) {
        g_autofree char *name = name_of(review, stage->conflict);
        g_autofree char *why = g_strdup_printf(
            "%s was changed by someone else while it ran. Look again, then run it again.", name);
        kerf_staged_discard(outcome, why);
    } else if (changes->len == 0) {
        outcome->note = report_applied(review, FALSE);
    } else {
        g_autoptr(cJSON) files = kerf_diff_changeset(review->gate->workspace, stage->changes);
        review->files = files;
        return settle(review, outcome);
    }
    return NULL;
}

static void
sift(const GPtrArray *paths, GHashTable *found, gpointer secrets)
{
    for (guint i = 0; i < paths->len; i++) {
        if (kerf_secrets_cover(secrets, paths->pdata[i], KERF_KIND_FILE))
            g_hash_table_add(found, paths->pdata[i]);
    }
}

gboolean
kerf_staged_run(const KerfErrand *errand, KerfOutcome *outcome, char **obstacle, GError **error)
{
    KerfGate *gate = errand->gate;
    KerfTicket *ticket = errand->ticket;
    KerfWorkspace *workspace = gate->workspace;
    kerf_gate_settle(gate);
    KerfStage *stage = workspace->ops->stage(workspace, &errand->command, sift, gate->secrets,
                                             ticket->cancellable, error);
    if (stage == NULL)
        return FALSE;
    *obstacle = review_stage(&(Review){ gate, ticket, errand, stage, NULL }, outcome);
    workspace->ops->unstage(workspace, stage);
    return TRUE;
}
