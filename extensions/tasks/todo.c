/* todo.c: the tool that keeps the todo list. */
#include "tools.h"

#include <string.h>

static const KerfParam params[] = {
    { "title", KERF_PARAM_STRING, KERF_REQUIRED, NULL, "{\"maxLength\":200}" },
    { "todos", KERF_PARAM_ARRAY, KERF_REQUIRED, NULL,
      "{\"minItems\":1,\"maxItems\":30,\"items\":{\"type\":\"object\",\"properties\":{"
      "\"content\":{\"type\":\"string\",\"maxLength\":500},"
      "\"status\":{\"type\":\"string\",\"enum\":[\"pending\",\"in_progress\",\"completed\"]},"
      "\"priority\":{\"type\":\"string\",\"enum\":[\"high\",\"medium\",\"low\"]}},"
      "\"required\":[\"content\",\"status\"]}}" },
};

static char *
todo_run(KerfCall *call, GError **error)
{
    g_autoptr(cJSON) result =
        kerf_call_request(call, "todos.set",
                          kerf_json_object("title", tasks_argument(call, "title"), "todos",
                                           tasks_argument(call, "todos"), NULL),
                          error);
    if (result == NULL)
        return NULL;
    int done = 0;
    KERF_JSON_FOREACH(todo, kerf_call_get(call, "todos"))
        done += strcmp(kerf_json_get_string(todo, "status", ""), "completed") == 0;
    kerf_call_set_summary(call, "%d of %d done", done,
                          cJSON_GetArraySize(kerf_call_get(call, "todos")));
    return g_strdup(kerf_json_get_string(result, "text", ""));
}

const KerfTool tasks_todo = {
    .name = "todo",
    .summary = "Replace the todo list that the user sees. At most one is in_progress.",
    .effect = KERF_EFFECT_STATE,
    .subject = "title",
    TASKS_PARAMS(params),
    .run = todo_run,
};
