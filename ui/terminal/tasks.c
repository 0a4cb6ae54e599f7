#include "terminal/tasks.h"

#include "terminal/items/call.h"
#include "terminal/items/checklist.h"
#include "terminal/items/output.h"
#include "terminal/widgets/progress.h"

enum { MOST_ENDED = 20 };

static void
free_task(gpointer data)
{
    KerfTask *task = data;
    cJSON_Delete(task->about);
    kerf_feed_clear(&task->feed);
    kerf_transcript_free(task->transcript);
    g_free(task);
}

void
kerf_tasks_init(KerfTasks *tasks)
{
    *tasks = (KerfTasks){ .all = g_ptr_array_new_with_free_func(free_task) };
}

void
kerf_tasks_clear(KerfTasks *tasks)
{
    g_ptr_array_unref(tasks->all);
    kerf_tasks_set_todos(tasks, NULL);
}

static KerfTask *
find_newest(const KerfTasks *tasks, const char *key, const char *value)
{
    for (guint i = tasks->all->len; i-- > 0;) {
        KerfTask *task = tasks->all->pdata[i];
        if (g_strcmp0(kerf_json_get_string(task->about, key, ""), value) == 0)
            return task;
    }
    return NULL;
}

KerfTask *
kerf_tasks_find(const KerfTasks *tasks, const char *id)
{
    return find_newest(tasks, "task", id);
}

int
kerf_tasks_count_live(const KerfTasks *tasks, gboolean agents)
{
    int count = 0;
    for (guint i = 0; i < tasks->all->len; i++) {
        const KerfTask *task = tasks->all->pdata[i];
        count += task->ended_at == 0 && kerf_task_is_agent(task->about) == agents;
    }
    return count;
}

void
kerf_tasks_set_todos(KerfTasks *tasks, const cJSON *event)
{
    g_clear_pointer(&tasks->todos, cJSON_Delete);
    g_clear_pointer(&tasks->checklist, kerf_transcript_free);
    if (kerf_todos_count(event).total == 0)
        return;
    tasks->todos = kerf_json_copy(event);
    tasks->checklist = kerf_transcript_new();
    kerf_transcript_add(tasks->checklist, kerf_checklist_new(event));
    kerf_transcript_act(tasks->checklist, KERF_ACTION_SCROLL_TOP);
}

static KerfTask *
add_task(KerfTasks *tasks, const cJSON *event)
{
    KerfTask *task = g_new0(KerfTask, 1);
    task->transcript = kerf_transcript_new();
    kerf_feed_init(&task->feed, task->transcript);
    if (!kerf_task_is_agent(event))
        task->output = kerf_transcript_add(task->transcript, kerf_output_item_new());
    task->started_at = kerf_event_time(event);
    g_ptr_array_add(tasks->all, task);
    return task;
}

static void
forget_earliest_ended(KerfTasks *tasks)
{
    KerfTask *earliest = NULL;
    int ended = 0;
    for (guint i = 0; i < tasks->all->len; i++) {
        KerfTask *task = tasks->all->pdata[i];
        ended += task->ended_at != 0;
        if (task->ended_at != 0 && (earliest == NULL || task->ended_at < earliest->ended_at))
            earliest = task;
    }
    if (ended > MOST_ENDED)
        g_ptr_array_remove(tasks->all, earliest);
}

void
kerf_tasks_update(KerfTasks *tasks, const cJSON *event)
{
    KerfTask *task = kerf_tasks_find(tasks, kerf_json_get_string(event, "task", ""));
    if (task == NULL)
        task = add_task(tasks, event);
    cJSON_Delete(task->about);
    task->about = kerf_json_copy(event);
    if (task->ended_at != 0 || !kerf_task_has_ended(event))
        return;
    task->ended_at = kerf_event_time(event);
    kerf_feed_finish(&task->feed);
    forget_earliest_ended(tasks);
}

void
kerf_tasks_abandon(KerfTasks *tasks)
{
    for (guint i = 0; i < tasks->all->len; i++) {
        KerfTask *task = tasks->all->pdata[i];
        if (task->ended_at != 0)
            continue;
        kerf_json_set(task->about, "state", kerf_json_string("stopped"));
        task->ended_at = g_get_monotonic_time();
        kerf_feed_finish(&task->feed);
    }
}

void
kerf_tasks_feed(KerfTasks *tasks, cJSON *event)
{
    KerfTask *task = kerf_tasks_find(tasks, kerf_json_get_string(event, "task", ""));
    if (task != NULL && task->output != NULL)
        kerf_output_item_feed(task->output, kerf_json_get_string(event, "text", ""));
    else if (task != NULL)
        kerf_feed_apply(&task->feed, kerf_json_get(event, "event"), TRUE);
}

void
kerf_tasks_show_progress(KerfTasks *tasks, const KerfFeed *feed, const char *call_id)
{
    KerfTask *task = find_newest(tasks, "call_id", call_id);
    KerfItem *row = g_hash_table_lookup(feed->calls, call_id);
    if (task != NULL && row != NULL && kerf_task_is_agent(task->about) && !task->reported) {
        kerf_call_item_progress(row, task->about);
        task->reported = task->ended_at != 0;
    }
}
