/* checklist.h: the model's todos. `list` is a `todos` event, or NULL for none. */
#pragma once

#include "terminal/widgets/item.h"

#include <cJSON.h>

typedef struct {
    int done, total;
    int current;         /* the one in progress, else the first that is open, else `total` */
    const char *content; /* of that one, or NULL */
} KerfTodoCount;

KerfTodoCount kerf_todos_count(const cJSON *list);

/* Adds the rows of one todo: all of them if `wrapped`, else one. */
void kerf_todo_layout(GPtrArray *lines, const cJSON *todo, int width, gboolean wrapped);

KerfItem *kerf_checklist_new(const cJSON *list);
