#include "agent/progress.h"

#include "base/text.h"

enum { DOING_LENGTH = 120, MOST_RECOUNTED = 4000 };

struct KerfProgress {
    KerfHistory *parent;
    GMutex lock;
    cJSON *task;
    char *words;
    GString *calls;
};

static void
announce(const KerfProgress *progress)
{
    kerf_history_emit(progress->parent, kerf_json_copy(progress->task));
}

KerfProgress *
kerf_progress_new(KerfHistory *parent, cJSON *task)
{
    KerfProgress *progress = g_new(KerfProgress, 1);
    *progress = (KerfProgress){ parent, .task = task, .calls = g_string_new(NULL) };
    g_mutex_init(&progress->lock);
    announce(progress);
    return progress;
}

void
kerf_progress_free(KerfProgress *progress)
{
    g_mutex_clear(&progress->lock);
    cJSON_Delete(progress->task);
    g_string_free(progress->calls, TRUE);
    g_free(progress->words);
    g_free(progress);
}

static void
increase(cJSON *task, const char *key, gint64 by)
{
    kerf_json_set(task, key,
                  kerf_json_int(kerf_json_get_int(task, key, 0) + CLAMP(by, 0, G_MAXINT)));
}

static void
take_usage(KerfProgress *progress, const cJSON *usage)
{
    increase(progress->task, "tokens", kerf_json_get_int(usage, "input", 0));
    increase(progress->task, "tokens", kerf_json_get_int(usage, "output", 0));
    kerf_history_record(progress->parent,
                        kerf_json_typed("usage", "usage", kerf_json_copy(usage), "subagent",
                                        kerf_json_copy(kerf_json_get(progress->task, "title")),
                                        NULL));
}

static void
take_reply(KerfProgress *progress, const cJSON *reply)
{
    const char *text = kerf_json_get_string(reply, "text", "");
    increase(progress->task, "steps", 1);
    if (*text != '\0') {
        g_free(progress->words);
        progress->words = g_strdup(text);
    }
}

static void
take_call(KerfProgress *progress, const cJSON *start)
{
    g_autofree char *call = g_strjoin(" ", kerf_json_get_string(start, "name", ""),
                                      kerf_json_get_string(start, "subject", ""), NULL);
    g_autofree char *doing = kerf_text_headline(g_strchomp(call), DOING_LENGTH);
    kerf_json_set(progress->task, "doing", kerf_json_string(doing));
    if (progress->calls->len < MOST_RECOUNTED)
        g_string_append_printf(progress->calls, "\n- %s", doing);
}

static cJSON *
describe_retry(const cJSON *event)
{
    return kerf_json_printf("%s. Try %d of %d in %.1f s", kerf_json_get_string(event, "reason", ""),
                            (int)kerf_json_get_int(event, "attempt", 0),
                            (int)kerf_json_get_int(event, "attempts", 0),
                            kerf_json_get_double(event, "delay_ms", 0) / 1000);
}

void
kerf_progress_take(cJSON *event, gpointer data)
{
    KerfProgress *progress = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
    g_autoptr(cJSON) before = kerf_json_copy(progress->task);
    kerf_json_set(progress->task, "retry",
                  kerf_json_has_type(event, "retry") ? describe_retry(event) : NULL);
    if (kerf_json_get(event, "usage") != NULL)
        take_usage(progress, kerf_json_get(event, "usage"));
    if (kerf_json_has_type(event, "assistant"))
        take_reply(progress, event);
    if (kerf_json_has_type(event, "tool_start"))
        take_call(progress, event);

    if (kerf_json_has_type(event, "usage") || kerf_json_has_type(event, "note"))
        cJSON_Delete(event);
    else
        kerf_history_emit(progress->parent,
                          kerf_json_typed("task_event", "task",
                                          kerf_json_copy(kerf_json_get(progress->task, "task")),
                                          "event", event, NULL));
    if (!cJSON_Compare(before, progress->task, TRUE))
        announce(progress);
}

void
kerf_progress_set_state(KerfProgress *progress, const char *state)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
    if (g_str_equal(kerf_json_get_string(progress->task, "state", ""), state))
        return;
    kerf_json_set(progress->task, "state", kerf_json_string(state));
    kerf_json_set(progress->task, "retry", NULL);
    kerf_json_set(progress->task, "doing", NULL);
    announce(progress);
}

char *
kerf_progress_recount(KerfProgress *progress)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
    GString *text = g_string_new(NULL);
    if (progress->words != NULL)
        g_string_append_printf(text, "\nIts last words:\n%s", progress->words);
    if (progress->calls->len > 0)
        g_string_append_printf(text, "\nIts calls:%s", progress->calls->str);
    return g_string_free(text, FALSE);
}
