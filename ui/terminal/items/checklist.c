#include "terminal/items/checklist.h"

#include "base/json.h"
#include "base/text.h"

typedef struct {
    KerfItem item;
    cJSON *todos;
} Checklist;

static gboolean
has_status(const cJSON *todo, const char *status)
{
    return g_str_equal(kerf_json_get_string(todo, "status", ""), status);
}

KerfTodoCount
kerf_todos_count(const cJSON *list)
{
    KerfTodoCount count = { 0 };
    KERF_JSON_FOREACH(todo, kerf_json_get(list, "todos")) {
        if (has_status(todo, "completed")) {
            count.done++;
        } else if (count.content == NULL || has_status(todo, "in_progress")) {
            count.current = count.total;
            count.content = kerf_json_get_string(todo, "content", "");
        }
        count.total++;
    }
    if (count.content == NULL)
        count.current = count.total;
    return count;
}

void
kerf_todo_layout(GPtrArray *lines, const cJSON *todo, int width, gboolean wrapped)
{
    gboolean done = has_status(todo, "completed"), active = has_status(todo, "in_progress");
    g_autoptr(KerfLine) mark = done     ? kerf_line_of(KERF_STYLE_SUCCESS, "✓ ")
                               : active ? kerf_line_of(KERF_STYLE_ACCENT, "● ")
                                        : kerf_line_of(KERF_STYLE_DETAIL, "○ ");
    KerfStyle style = done ? KERF_STYLE_DETAIL : active ? KERF_STYLE_HEADING : KERF_STYLE_TEXT;
    const char *content = kerf_json_get_string(todo, "content", "");
    if (wrapped) {
        kerf_lines_wrap_text(lines, style, content, (KerfFlow){ .width = width, .first = mark });
        return;
    }
    g_autofree char *headline = kerf_text_headline(content, width);
    kerf_line_add(mark, style, headline);
    kerf_line_clip(mark, width);
    g_ptr_array_add(lines, g_steal_pointer(&mark));
}

static void
layout(KerfItem *item)
{
    KERF_JSON_FOREACH(todo, ((Checklist *)item)->todos)
        kerf_todo_layout(item->lines, todo, item->width, TRUE);
}

static void
clear(KerfItem *item)
{
    cJSON_Delete(((Checklist *)item)->todos);
}

KerfItem *
kerf_checklist_new(const cJSON *list)
{
    static const KerfItemOps ops = { .layout = layout, .clear = clear };
    Checklist *checklist = kerf_item_new(&ops, sizeof(Checklist));
    checklist->todos = kerf_json_copy(kerf_json_get(list, "todos"));
    return &checklist->item;
}
