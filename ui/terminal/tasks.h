/* tasks.h: what a session has on hand: its todos, subagents and background commands. */
#pragma once

#include "terminal/feed.h"

typedef struct {
    cJSON *about;               /* its latest `task` event */
    KerfTranscript *transcript; /* a subagent's conversation, or a command's output */
    KerfFeed feed;
    KerfItem *output; /* a command's */
    gint64 started_at, ended_at;
    gboolean reported; /* its end is on the row of its call, whose id may now be used again */
} KerfTask;

typedef struct {
    GPtrArray *all; /* oldest first. Of those that have ended, only the latest few are kept */
    cJSON *todos;   /* that event, or NULL */
    KerfTranscript *checklist; /* shows them; NULL if there are none */
} KerfTasks;

void kerf_tasks_init(KerfTasks *tasks);
void kerf_tasks_clear(KerfTasks *tasks);

/* NULL if there is none, or `id` is NULL. Valid until the next event. */
KerfTask *kerf_tasks_find(const KerfTasks *tasks, const char *id);

/* Of the subagents, or else the commands, that have not ended. */
int kerf_tasks_count_live(const KerfTasks *tasks, gboolean agents);

/* These take the events `todos`, `task`, and `task_event` or `task_output`. */
void kerf_tasks_set_todos(KerfTasks *tasks, const cJSON *event);
void kerf_tasks_update(KerfTasks *tasks, const cJSON *event);
void kerf_tasks_feed(KerfTasks *tasks, cJSON *event);

/* Nothing more will be heard of those that run. */
void kerf_tasks_abandon(KerfTasks *tasks);

/* Shows each subagent's progress on the row of its call in `feed`, whichever came first. */
void kerf_tasks_show_progress(KerfTasks *tasks, const KerfFeed *feed, const char *call_id);
