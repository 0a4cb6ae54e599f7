#include "agent/compaction.h"

#include "agent/hooks.h"
#include "agent/jobs.h"
#include "agent/plan.h"
#include "agent/summary.h"
#include "agent/todos.h"
#include "agent/toolset.h"
#include "base/error.h"

enum { KEPT_ON_OVERFLOW = 5, ARCHIVES_LISTED = 5 };

static const char *const reasons[] = {
    [KERF_COMPACT_AUTO] = "auto",
    [KERF_COMPACT_OVERFLOW] = "overflow",
    [KERF_COMPACT_MANUAL] = "manual",
};

typedef struct {
    const KerfAgent *agent;
    const GPtrArray *messages;
    KerfFill fill;
    gint64 window;    /* the budget in bytes */
    guint start, cut; /* the messages from one up to the other go */
} Cut;

/* A cut before any other message could part a call from its result. */
static gboolean
is_boundary(const cJSON *message)
{
    return kerf_json_has_type(message, "user") || kerf_json_has_type(message, "assistant");
}

/* What the model has yet to answer stays if it can: a prompt always, a step if it takes less than
 * half the window. */
static guint
choose_cut(const Cut *cut, gint64 most_bytes, guint most_messages)
{
    guint chosen = cut->messages->len, count = 0;
    gint64 bytes = 0;
    gboolean unanswered = TRUE;
    for (guint i = cut->messages->len; i-- > cut->start;) {
        const cJSON *message = cut->messages->pdata[i];
        if (kerf_message_is_compaction(message))
            continue;
        bytes += kerf_message_bytes(message);
        count++;
        if (!is_boundary(message))
            continue;
        gboolean is_reply = kerf_json_has_type(message, "assistant");
        gboolean needed = unanswered && (is_reply ? kerf_json_get(message, "calls") != NULL &&
                                                        bytes <= cut->window / 2
                                                  : chosen == cut->messages->len);
        if (!needed && (bytes > most_bytes || count > most_messages))
            break;
        unanswered = unanswered && !is_reply;
        chosen = i;
    }
    return chosen;
}

static GPtrArray *
going(const Cut *cut, gint64 *bytes)
{
    GPtrArray *messages = g_ptr_array_new();
    *bytes = 0;
    for (guint i = cut->start; i < cut->cut; i++) {
        if (kerf_message_is_compaction(cut->messages->pdata[i]))
            continue;
        g_ptr_array_add(messages, cut->messages->pdata[i]);
        *bytes += kerf_message_bytes(cut->messages->pdata[i]);
    }
    return messages;
}

/* The `compaction` member of each earlier one. */
static GPtrArray *
earlier_compactions(const Cut *cut)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < cut->messages->len; i++) {
        if (kerf_message_is_compaction(cut->messages->pdata[i]))
            g_ptr_array_add(found, kerf_json_get(cut->messages->pdata[i], "compaction"));
    }
    return found;
}

/* A number may be taken by a compaction that was rewound. */
static char *
archive(const KerfAgent *agent, const GPtrArray *messages, guint number)
{
    if (agent->session == NULL)
        return NULL;
    g_autofree char *text = kerf_summary_transcribe(messages, FALSE);
    g_autofree char *folder = g_build_filename("transcripts", agent->session, NULL);
    for (;; number++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *name = g_strdup_printf("compact-%u.md", number);
        char *path =
            agent->workspace->ops->save_own(agent->workspace, folder, name, text, 0, &error);
        if (path == NULL && error->code == KERF_ERROR_CONFLICT)
            continue;
        if (path == NULL)
            kerf_history_warn(agent->history, error->message);
        return path;
    }
}

/* Takes `body`, which may be NULL. */
static void
add_section(GString *text, const char *title, char *body, gint64 most)
{
    if (body == NULL)
        return;
    g_string_append_printf(text, "\n\n# %s\n\n", title);
    kerf_summary_append_cut(text, g_strchomp(body), most);
    g_free(body);
}

static char *
text_at(const Cut *cut, guint index)
{
    g_autoptr(cJSON) message = kerf_history_recall(cut->agent->history, index);
    return g_strdup(kerf_json_get_string(message, "text", ""));
}

/* Word for word, since a summary of summaries drifts. The very last may be just "continue". */
static void
add_requests(GString *text, const Cut *cut)
{
    guint first = 0;
    while (first < cut->cut && !kerf_json_has_type(cut->messages->pdata[first], "user"))
        first++;
    if (first == cut->cut)
        return;
    gint64 share = cut->window / 16;
    add_section(text, "The user's first request", text_at(cut, first), share);
    g_autoptr(GString) latest = g_string_new(NULL);
    for (guint i = cut->cut - 1; i > first && (gint64)latest->len < share * 3 / 4; i--) {
        if (!kerf_json_has_type(cut->messages->pdata[i], "user"))
            continue;
        g_autoptr(GString) one = g_string_new(NULL);
        add_section(one, "Later, the user said", text_at(cut, i), share - (gint64)latest->len);
        g_string_prepend(latest, one->str);
    }
    g_string_append(text, latest->str);
}

static char *
list_archives(const GPtrArray *earlier, const char *latest)
{
    if (latest == NULL)
        return NULL;
    GString *list = g_string_new(NULL);
    for (guint i = MAX(earlier->len, ARCHIVES_LISTED - 1) - (ARCHIVES_LISTED - 1); i < earlier->len;
         i++) {
        const char *path = kerf_json_get_string(earlier->pdata[i], "archive", NULL);
        if (path != NULL)
            g_string_append_printf(list, "%s\n", path);
    }
    g_string_append(list, latest);
    return g_string_free(list, FALSE);
}

static char *
write_recap(const Cut *cut, const char *summary, const GPtrArray *earlier, const char *archived)
{
    GString *text = g_string_new("The older part of this conversation was cut to fit your context "
                                 "window. This stands in for it; carry on from where things are.");
    add_requests(text, cut);
    add_section(text, "Summary", g_strdup(summary), G_MAXINT);
    gint64 share = cut->window / 10;
    if (cut->agent->role == NULL) {
        add_section(text, "Mode", kerf_plan_guidance(cut->agent), share);
        add_section(text, "Todo list", kerf_todos_print(cut->agent, share), G_MAXINT);
        add_section(text, "More tools, through discover_tools", kerf_toolset_late_names(cut->agent),
                    share);
        add_section(text, "Background commands that still run", kerf_jobs_print(cut->agent->jobs),
                    share);
    }
    add_section(text, "The cut text in full, to search if you need a detail",
                list_archives(earlier, archived), G_MAXINT);
    return g_string_free(text, FALSE);
}

/* A hook may supply the summary, or stop it. */
static char *
summarise(const Cut *cut, const char *previous, const char *transcript, KerfCompaction reason,
          const char *focus, GCancellable *cancellable, GError **error)
{
    g_autoptr(cJSON) verdict =
        cut->agent->role != NULL
            ? NULL
            : kerf_agent_fire(cut->agent, "compact:before",
                              kerf_json_object("reason", kerf_json_string(reasons[reason]), "focus",
                                               kerf_json_string(focus), "previousSummary",
                                               kerf_json_string(previous), "transcript",
                                               kerf_json_string(transcript), NULL),
                              cancellable);
    if (kerf_json_get_bool(verdict, "skip", FALSE)) {
        kerf_fail(error, KERF_ERROR_DENIED, "%s", kerf_json_get_string(verdict, "reason", ""));
        return NULL;
    }
    const char *supplied = kerf_json_get_string(verdict, "summary", "");
    if (supplied[strspn(supplied, " \t\r\n")] == '\0')
        return kerf_summary_write(cut->agent, cut->fill, previous, transcript, focus, cancellable,
                                  error);
    GString *summary = g_string_new(NULL);
    kerf_summary_append_cut(summary, supplied, cut->window / 8);
    return g_string_free(summary, FALSE);
}

static gboolean
replace(const Cut *cut, const GPtrArray *messages, gint64 bytes, KerfCompaction reason,
        const char *focus, GCancellable *cancellable, GError **error)
{
    const KerfAgent *agent = cut->agent;
    g_autoptr(GPtrArray) earlier = earlier_compactions(cut);
    g_autoptr(GPtrArray) view = kerf_window_view(agent->history);
    const char *previous =
        earlier->len > 0 ? kerf_json_get_string(earlier->pdata[earlier->len - 1], "summary", NULL)
                         : NULL;
    g_autofree char *transcript = kerf_summary_transcribe(messages, TRUE);
    g_autofree char *summary =
        summarise(cut, previous, transcript, reason, focus, cancellable, error);
    if (summary == NULL)
        return FALSE;

    g_autofree char *archived = archive(agent, messages, earlier->len + 1);
    g_autofree char *recap = write_recap(cut, summary, earlier, archived);
    gint64 saved =
        bytes + (earlier->len > 0 ? kerf_message_bytes(view->pdata[0]) : 0) - (gint64)strlen(recap);
    kerf_history_record(
        agent->history,
        kerf_json_typed(
            "compaction", "reason", kerf_json_string(reasons[reason]), "summary",
            kerf_json_string(summary), "before", kerf_json_int(cut->fill.used), "after",
            kerf_json_int((gint64)((double)(cut->fill.bytes - saved) / cut->fill.density)),
            "archive", kerf_json_string(archived), "text", kerf_json_string(recap), "kept",
            kerf_json_int(cut->messages->len - cut->cut), NULL));
    g_autoptr(cJSON) verdict =
        agent->role == NULL ? kerf_agent_fire(agent, "compact:after", NULL, cancellable) : NULL;
    kerf_history_note(agent->history, kerf_json_get_string(verdict, "appendTurnContext", NULL));
    if (agent->instructions != NULL)
        kerf_instructions_forget(agent->instructions);
    return TRUE;
}

gboolean
kerf_compact(const KerfAgent *agent, KerfCompaction reason, const char *focus,
             GCancellable *cancellable, GError **error)
{
    KerfFill fill = kerf_window_fill(agent);
    Cut cut = { agent, kerf_history_messages(agent->history), fill,
                (gint64)((double)fill.budget * fill.density),
                .start = kerf_window_start(agent->history) };
    /* Short of the threshold, a quarter of the budget may be all there is. */
    gint64 most =
        reason == KERF_COMPACT_AUTO ? cut.window / 4 : MIN(cut.window, fill.message_bytes) / 4;
    cut.cut =
        choose_cut(&cut, most, reason == KERF_COMPACT_OVERFLOW ? KEPT_ON_OVERFLOW : G_MAXUINT);
    gint64 bytes;
    g_autoptr(GPtrArray) messages = going(&cut, &bytes);
    if (messages->len == 0 || (reason == KERF_COMPACT_AUTO && bytes < cut.window / 10))
        return kerf_fail(error, KERF_ERROR_NOT_FOUND, "There is nothing to compact.");

    kerf_history_emit(agent->history, kerf_json_typed("compaction_start", "reason",
                                                      kerf_json_string(reasons[reason]), NULL));
    g_autoptr(GError) fault = NULL;
    replace(&cut, messages, bytes, reason, focus, cancellable, &fault);
    gboolean done = fault == NULL;
    kerf_window_postpone(agent->window, done ? 0 : fill.used + fill.budget / 20);
    if (done)
        return TRUE;
    cJSON *message =
        g_cancellable_is_cancelled(cancellable)
            ? NULL
            : kerf_json_printf("The conversation was not compacted. %s", fault->message);
    kerf_history_emit(agent->history,
                      kerf_json_typed("compaction_failed", "message", message, NULL));
    g_propagate_error(error, g_steal_pointer(&fault));
    return FALSE;
}
