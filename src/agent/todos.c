#include "agent/todos.h"

#include "agent/role.h"
#include "base/error.h"
#include "base/text.h"

#define OWNER "kerf.todos"

enum { MOST = 100, SHORTEST_CUT = 40 };

static cJSON *
load(const KerfAgent *agent)
{
    return kerf_history_state(agent->history, OWNER, "list");
}

static gboolean
has_status(const cJSON *todo, const char *status)
{
    return g_str_equal(kerf_json_get_string(todo, "status", ""), status);
}

void
kerf_todos_announce(const KerfAgent *agent, gboolean always)
{
    g_autoptr(GRecMutexLocker) hold = kerf_history_hold(agent->history);
    g_autoptr(cJSON) list = load(agent);
    gboolean any = cJSON_IsArray(kerf_json_get(list, "todos"));
    if (any || always)
        kerf_history_emit(
            agent->history,
            kerf_json_typed("todos", "title",
                            kerf_json_string(kerf_json_get_string(list, "title", "")), "todos",
                            any ? kerf_json_steal(list, "todos") : cJSON_CreateArray(), NULL));
}

void
kerf_todos_set(const KerfAgent *agent, const char *title, cJSON *todos)
{
    kerf_history_set_state(
        agent->history, OWNER, "list",
        kerf_json_object("title", kerf_json_string(title), "todos", todos, NULL));
    kerf_todos_announce(agent, TRUE);
}

/* Unless one is in progress already. */
static void
begin_next(cJSON *todos)
{
    cJSON *next = NULL;
    KERF_JSON_FOREACH(todo, todos) {
        if (has_status(todo, "in_progress"))
            return;
        next = next == NULL && has_status(todo, "pending") ? todo : next;
    }
    if (next != NULL)
        kerf_json_set(next, "status", kerf_json_string("in_progress"));
}

void
kerf_todos_tick(const KerfAgent *agent, const char *text)
{
    g_autoptr(GRecMutexLocker) hold = kerf_history_hold(agent->history);
    g_autoptr(cJSON) list = load(agent);
    g_autoptr(GRegex) mark = g_regex_new("\\[DONE: ?(\\d{1,3})\\]", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    gboolean changed = FALSE;
    for (g_regex_match(mark, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 1);
        cJSON *todo = cJSON_GetArrayItem(kerf_json_get(list, "todos"),
                                         (int)g_ascii_strtoll(number, NULL, 10) - 1);
        if (cJSON_IsObject(todo) && !has_status(todo, "completed")) {
            kerf_json_set(todo, "status", kerf_json_string("completed"));
            changed = TRUE;
        }
    }
    begin_next(kerf_json_get(list, "todos"));
    if (changed)
        kerf_todos_set(agent, kerf_json_get_string(list, "title", ""),
                       kerf_json_steal(list, "todos"));
}

gboolean
kerf_todos_are_done(const KerfAgent *agent)
{
    g_autoptr(cJSON) list = load(agent);
    KERF_JSON_FOREACH(todo, kerf_json_get(list, "todos")) {
        if (!has_status(todo, "completed"))
            return FALSE;
    }
    return TRUE;
}

/* With `longest`, only the open ones, each cut to so many bytes. */
static char *
print(const cJSON *list, gsize longest)
{
    GString *text = g_string_new(kerf_json_get_string(list, "title", ""));
    int number = 0;
    KERF_JSON_FOREACH(todo, kerf_json_get(list, "todos")) {
        const char *content = kerf_json_get_string(todo, "content", "");
        gsize length = strlen(content),
              kept = longest > 0 ? kerf_text_boundary(content, MIN(length, longest)) : length;
        char mark = has_status(todo, "completed")     ? 'x'
                    : has_status(todo, "in_progress") ? '>'
                                                      : ' ';
        number++;
        if (longest == 0 || mark != 'x')
            g_string_append_printf(text, "\n%d. [%c] %.*s%s", number, mark, (int)kept, content,
                                   kept < length ? "…" : "");
    }
    return g_string_free(text, FALSE);
}

char *
kerf_todos_print(const KerfAgent *agent, gsize most)
{
    g_autoptr(cJSON) list = load(agent);
    int count = cJSON_GetArraySize(kerf_json_get(list, "todos"));
    g_autofree char *whole = count > 0 ? print(list, 0) : NULL;
    return whole == NULL || strlen(whole) <= most ? g_steal_pointer(&whole)
                                                  : print(list, MAX(most / count, SHORTEST_CUT));
}

static gboolean
check(const cJSON *todos, GError **error)
{
    int in_progress = 0;
    if (!cJSON_IsArray(todos) || cJSON_GetArraySize(todos) > MOST)
        return kerf_fail(error, KERF_ERROR_INVALID, "todos must be a list of at most %d.", MOST);
    KERF_JSON_FOREACH(todo, todos) {
        const char *content = kerf_json_get_string(todo, "content", "");
        in_progress += has_status(todo, "in_progress");
        if (content[strspn(content, " \t\r\n")] == '\0' ||
            !(has_status(todo, "pending") || has_status(todo, "in_progress") ||
              has_status(todo, "completed")))
            return kerf_fail(
                error, KERF_ERROR_INVALID,
                "Each todo needs content, and a status of pending, in_progress or completed.");
    }
    return in_progress <= 1 ||
           kerf_fail(error, KERF_ERROR_INVALID, "Only one todo may be in_progress, and %d are.",
                     in_progress);
}

static cJSON *
serve_set(const KerfServiceRequest *request, gpointer agent, GError **error)
{
    const cJSON *given = kerf_json_get(request->params, "todos");
    if (!kerf_agent_require_own(request, error) || !check(given, error))
        return NULL;
    cJSON *todos = cJSON_CreateArray();
    KERF_JSON_FOREACH(todo, given)
        cJSON_AddItemToArray(todos, kerf_json_pick(todo, "content", "status", "priority", NULL));
    kerf_todos_set(agent, kerf_json_get_string(request->params, "title", ""), todos);
    g_autofree char *text = kerf_todos_print(agent, G_MAXSIZE);
    return kerf_json_object("text", kerf_json_string(text != NULL ? text : ""), NULL);
}

void
kerf_todos_add_services(KerfAgent *agent)
{
    static const KerfService table[] = { { "todos.set", KERF_MAY_STATE, "title", serve_set } };
    kerf_services_add(kerf_registry_services(agent->registry), table, G_N_ELEMENTS(table), agent);
}
