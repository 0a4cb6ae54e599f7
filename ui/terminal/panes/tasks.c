#include "terminal/panes/tasks.h"

#include "base/text.h"
#include "terminal/alarm.h"
#include "terminal/items/checklist.h"
#include "terminal/panes/page.h"
#include "terminal/panes/pager.h"
#include "terminal/widgets/hints.h"
#include "terminal/widgets/list.h"
#include "terminal/widgets/progress.h"

enum {
    GAP = 2,
    NARROWEST_TITLE = 18,
    WIDEST_TITLE = 48,
    SHORTEST_DOING = 12,
    ROWS_FOR_PREVIEW = 8
};

typedef struct {
    KerfView view;
    KerfList list;
    char *selected;    /* the task's id, since rows come and go; NULL for the first row */
    gboolean watching; /* it has the whole screen */
    gboolean animated;
} Panel;

static const KerfTasks *
tasks_of(const Panel *panel)
{
    return &panel->view.app->chat->tasks;
}

/* NULL for the todos, which come first. */
static KerfTask *
task_at(const Panel *panel, int row)
{
    const KerfTasks *tasks = tasks_of(panel);
    int index = row - (tasks->todos != NULL);
    return index >= 0 && index < (int)tasks->all->len ? tasks->all->pdata[index] : NULL;
}

/* Of the selected row. NULL if there are no rows. */
static KerfTranscript *
content_of(const Panel *panel)
{
    const KerfTask *task = task_at(panel, panel->list.selected);
    return task != NULL ? task->transcript : tasks_of(panel)->checklist;
}

static void
remember_selection(Panel *panel)
{
    const KerfTask *task = task_at(panel, panel->list.selected);
    g_free(panel->selected);
    panel->selected = task ? g_strdup(kerf_json_get_string(task->about, "task", NULL)) : NULL;
}

static void
refresh(Panel *panel)
{
    const KerfTasks *tasks = tasks_of(panel);
    guint index = 0;
    gboolean found = g_ptr_array_find(tasks->all, kerf_tasks_find(tasks, panel->selected), &index);
    panel->list.count = (int)tasks->all->len + (tasks->todos != NULL);
    panel->list.selected = found ? (int)index + (tasks->todos != NULL) : 0;
    panel->watching &= found || (panel->selected == NULL && tasks->todos != NULL);
    remember_selection(panel);
}

gboolean
kerf_tasks_pane_animate(KerfApp *app)
{
    gboolean animated =
        app->chat->approval.request == NULL && kerf_tasks_count_live(&app->chat->tasks, TRUE) > 0;
    if (animated)
        kerf_app_draw_at(app, app->drawn_at + KERF_SPINNER_MS * KERF_MS);
    return animated;
}

static void
add_title(KerfLine *line, const char *title, int width, gboolean selected)
{
    int column = CLAMP(width * 2 / 5, NARROWEST_TITLE, WIDEST_TITLE);
    g_autofree char *headline = kerf_text_headline(title, MAX(width, 1));
    kerf_line_add(line, selected ? KERF_STYLE_SELECTED : KERF_STYLE_TEXT, headline);
    kerf_line_clip(line, column);
    kerf_line_pad(line, column + GAP);
}

static void
add_row(KerfLine *line, int index, int width, gboolean selected, gpointer user_data)
{
    const Panel *panel = user_data;
    const KerfTask *task = task_at(panel, index);
    if (task == NULL) {
        const cJSON *todos = tasks_of(panel)->todos;
        KerfTodoCount count = kerf_todos_count(todos);
        kerf_line_add(line, KERF_STYLE_ACCENT, "≡ ");
        add_title(line, kerf_json_get_string(todos, "title", "Todos"), width, selected);
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%d/%d done", count.done, count.total);
        return;
    }
    kerf_progress_add_mark(line, task->about, panel->animated);
    add_title(line, kerf_json_get_string(task->about, "title", ""), width, selected);
    kerf_progress_add_state(line, task->about, TRUE);
    /* A clock is shown only where frames come anyway. */
    if (task->ended_at != 0 || (panel->animated && kerf_task_is_agent(task->about))) {
        gint64 end = task->ended_at != 0 ? task->ended_at : panel->view.app->drawn_at;
        g_autofree char *elapsed = kerf_hint_duration((end - task->started_at) / G_USEC_PER_SEC);
        kerf_line_printf(line, KERF_STYLE_DETAIL, "  %s", elapsed);
    }
    if (line->width + SHORTEST_DOING <= width)
        kerf_progress_add_doing(line, task->about);
}

static void
add_hints(const Panel *panel, KerfLine *hints)
{
    const KerfTask *task = task_at(panel, panel->list.selected);
    kerf_page_add_call(hints, panel->view.app->chat);
    kerf_hint_add(hints, KERF_ACTION_CANCEL, panel->watching ? "back" : "close");
    if (!panel->watching && panel->list.count > 0)
        kerf_hint_add(hints, KERF_ACTION_CHOOSE, task != NULL ? "watch" : "open");
    if (task != NULL && task->ended_at == 0)
        kerf_hint_add(hints, KERF_ACTION_STOP_TASK, "stop");
    if (panel->list.count > 0)
        kerf_hint_add_pair(hints, KERF_ACTION_PREVIOUS, KERF_ACTION_NEXT,
                           panel->watching ? "scroll" : "move");
    if (panel->watching && task != NULL && kerf_task_is_agent(task->about))
        kerf_hint_add(hints, KERF_ACTION_EXPAND, "expand");
}

static char *
heading_of(const Panel *panel)
{
    const KerfTask *task = task_at(panel, panel->list.selected);
    if (!panel->watching || task == NULL)
        return g_strdup(panel->watching ? "Todos" : "Tasks");
    const char *agent = kerf_json_get_string(task->about, "agent", NULL);
    return agent != NULL ? g_strdup_printf("%s (%s)", kerf_task_noun(task->about), agent)
                         : g_strdup(kerf_task_noun(task->about));
}

static void
draw(KerfView *view, KerfRect screen)
{
    Panel *panel = (Panel *)view;
    refresh(panel);
    panel->animated = kerf_tasks_pane_animate(view->app);
    g_autoptr(KerfLine) hints = kerf_line_new();
    add_hints(panel, hints);
    g_autofree char *heading = heading_of(panel);
    KerfRect area = kerf_page_draw(screen, heading, hints);
    gboolean roomy = area.height >= ROWS_FOR_PREVIEW;

    g_autoptr(GPtrArray) rows = kerf_lines_new();
    if (panel->list.count == 0) {
        kerf_lines_wrap_text(rows, KERF_STYLE_DETAIL,
                             "No tasks yet. The model's todos, its subagents and its background "
                             "commands appear here.",
                             (KerfFlow){ .width = area.width });
        kerf_rect_take_top(&area, roomy);
        kerf_canvas_lines(area, rows);
        return;
    }
    if (panel->watching) {
        KerfLine *row = kerf_lines_add(rows, KERF_STYLE_TEXT, "");
        add_row(row, panel->list.selected, area.width, TRUE, panel);
        kerf_line_clip(row, area.width);
        kerf_canvas_lines(kerf_rect_take_top(&area, 1), rows);
    } else {
        int height = roomy ? MIN(panel->list.count, area.height / 2) : area.height;
        kerf_list_draw(&panel->list, kerf_rect_take_top(&area, height), add_row, panel);
    }
    kerf_canvas_rule(kerf_rect_take_top(&area, roomy), KERF_STYLE_BORDER);
    kerf_transcript_draw(content_of(panel), area);
}

static void
on_stopped(G_GNUC_UNUSED const cJSON *result, const char *error, gpointer chat)
{
    if (error != NULL)
        kerf_chat_say(chat, KERF_MESSAGE_WARNING, error);
}

static void
stop_selected(Panel *panel)
{
    KerfChat *chat = panel->view.app->chat;
    const KerfTask *task = task_at(panel, panel->list.selected);
    if (task != NULL && task->ended_at == 0)
        kerf_link_query(
            chat->link,
            kerf_json_typed("stop_task", "task", kerf_json_string(panel->selected), NULL),
            on_stopped, chat);
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    Panel *panel = (Panel *)view;
    KerfKey key = input->key;
    refresh(panel);
    if (kerf_action_for(KERF_SCOPE_CHAT, key) == KERF_ACTION_TASKS) {
        kerf_view_close(view);
        return TRUE;
    }
    if (panel->list.count == 0)
        return FALSE;
    if (kerf_action_for(KERF_SCOPE_TASKS, key) == KERF_ACTION_STOP_TASK && !input->rushed) {
        stop_selected(panel);
    } else if (kerf_action_for(KERF_SCOPE_READING, key) == KERF_ACTION_EXPAND) {
        kerf_transcript_toggle_expanded(content_of(panel));
    } else if (kerf_action_for(KERF_SCOPE_LIST, key) == KERF_ACTION_CHOOSE ||
               (panel->watching && kerf_action_for(KERF_SCOPE_GLOBAL, key) == KERF_ACTION_CANCEL)) {
        panel->watching = !panel->watching;
        if (task_at(panel, panel->list.selected) != NULL)
            kerf_transcript_follow(content_of(panel));
    } else if (panel->watching) {
        return kerf_pager_scroll(content_of(panel), key);
    } else if (kerf_list_input(&panel->list, key)) {
        remember_selection(panel);
    } else {
        return FALSE;
    }
    return TRUE;
}

static void
clear(KerfView *view)
{
    g_free(((Panel *)view)->selected);
}

void
kerf_tasks_pane_open(KerfApp *app)
{
    static const KerfViewOps ops = { .draw = draw, .input = input, .clear = clear };
    kerf_view_open(app, &ops, sizeof(Panel));
}
