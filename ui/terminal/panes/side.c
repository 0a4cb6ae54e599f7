#include "terminal/panes/side.h"

#include "base/text.h"
#include "terminal/items/checklist.h"
#include "terminal/panes/extension_panes.h"
#include "terminal/panes/tasks.h"
#include "terminal/widgets/hints.h"
#include "terminal/widgets/progress.h"

enum { NARROWEST_AREA = 108, NARROWEST = 30, WIDEST = 44, GAP = 2, FEWEST_ROWS = 3 };

static KerfStyle
style_of(char mark)
{
    return mark == 'A' ? KERF_STYLE_ADDED : mark == 'D' ? KERF_STYLE_REMOVED : KERF_STYLE_MODIFIED;
}

static KerfLine *
counts_of(gint64 added, gint64 removed)
{
    KerfLine *line = kerf_line_new();
    if (added > 0)
        kerf_line_printf(line, KERF_STYLE_ADDED, "+%" G_GINT64_FORMAT, added);
    if (removed > 0)
        kerf_line_printf(line, KERF_STYLE_REMOVED, "%s-%" G_GINT64_FORMAT, added > 0 ? " " : "",
                         removed);
    return line;
}

/* Folders give way from the front, since the name says most. */
static KerfLine *
name_of(const KerfChangedFile *file, int room)
{
    KerfLine *line = kerf_line_new();
    kerf_line_printf(line, style_of(file->mark), "%c ", file->mark);
    kerf_hint_add_path(line, file->path, KERF_STYLE_TEXT, room);
    return line;
}

static void
draw_files(KerfRect area, GTree *files)
{
    int left = g_tree_nnodes(files);
    g_autoptr(KerfLine) heading = kerf_line_of(KERF_STYLE_HEADING, "Changed");
    kerf_line_printf(heading, KERF_STYLE_DETAIL, "  %d", left);
    kerf_canvas_line(kerf_rect_take_top(&area, 1), 0, heading);

    for (GTreeNode *node = g_tree_node_first(files); node != NULL && area.height > (left > 1);
         node = g_tree_node_next(node), left--) {
        const KerfChangedFile *file = g_tree_node_value(node);
        g_autoptr(KerfLine) counts = counts_of(file->added, file->removed);
        g_autoptr(KerfLine) name = name_of(file, area.width - counts->width - 2);
        kerf_canvas_ends(kerf_rect_take_top(&area, 1), name, counts);
    }
    if (left > 0) {
        g_autoptr(KerfLine) more = kerf_line_new();
        kerf_line_printf(more, KERF_STYLE_DETAIL, "and %d more", left);
        kerf_canvas_line(area, 0, more);
    }
}

static void
add_task(GPtrArray *rows, const cJSON *task, int width, gboolean animated)
{
    g_autoptr(KerfLine) state = kerf_line_new();
    kerf_progress_add_state(state, task, FALSE);
    g_autofree char *title = kerf_text_headline(kerf_json_get_string(task, "title", ""), width);
    KerfLine *row = kerf_lines_add(rows, KERF_STYLE_TEXT, "");
    kerf_progress_add_mark(row, task, animated);
    kerf_line_add(row, kerf_task_has_ended(task) ? KERF_STYLE_DETAIL : KERF_STYLE_TEXT, title);
    kerf_line_clip(row, width - (state->width > 0 ? state->width + GAP : 0));
    kerf_line_pad(row, width - state->width);
    kerf_line_append(row, state);
}

/* One that has ended stays until the next turn, or until its row is needed. */
static GPtrArray *
task_rows(KerfApp *app, int width, int limit)
{
    const KerfChat *chat = app->chat;
    GPtrArray *rows = kerf_lines_new();
    gboolean animated = kerf_tasks_pane_animate(app);
    int spare = limit - kerf_tasks_count_live(&chat->tasks, TRUE) -
                kerf_tasks_count_live(&chat->tasks, FALSE);
    for (guint i = 0; i < chat->tasks.all->len; i++) {
        const KerfTask *task = chat->tasks.all->pdata[i];
        if (task->ended_at == 0 || (task->ended_at >= chat->turn_started_at && spare-- > 0))
            add_task(rows, task->about, width, animated);
    }
    return rows;
}

/* If they do not all fit, they are shown from `first`, and the last row counts the others. */
static void
draw_rows(KerfRect *area, const GPtrArray *rows, int first, int limit)
{
    int count = (int)rows->len, shown = count <= limit ? count : MAX(limit - 1, 0);
    first = CLAMP(first, 0, count - shown);
    for (int i = 0; i < shown; i++)
        kerf_canvas_line(kerf_rect_take_top(area, 1), 0, rows->pdata[first + i]);
    g_autoptr(KerfLine) more = kerf_line_new();
    kerf_line_printf(more, KERF_STYLE_DETAIL, "and %d more", count - shown);
    kerf_canvas_line(kerf_rect_take_top(area, shown < count && limit > 0), 0, more);
}

/* Takes up to `limit` rows off `area`. */
static void
draw_tasks(KerfRect *area, const cJSON *list, const GPtrArray *tasks, int limit)
{
    KerfTodoCount count = kerf_todos_count(list);
    g_autoptr(KerfLine) heading = kerf_line_of(KERF_STYLE_HEADING, "Tasks");
    g_autoptr(KerfLine) done = kerf_line_new();
    if (count.total > 0)
        kerf_line_printf(done, KERF_STYLE_DETAIL, "%d/%d", count.done, count.total);
    kerf_canvas_ends(kerf_rect_take_top(area, 1), heading, done);

    g_autoptr(GPtrArray) todos = kerf_lines_new();
    KERF_JSON_FOREACH(todo, kerf_json_get(list, "todos"))
        kerf_todo_layout(todos, todo, area->width, FALSE);
    int room = limit - 1;
    int todo_rows = MIN(count.total, MAX(room - (int)tasks->len, room / 2));
    draw_rows(area, todos, count.current - (todo_rows > FEWEST_ROWS), todo_rows);
    kerf_rect_take_top(area, todo_rows > 0 && tasks->len > 0 && todo_rows + (int)tasks->len < room);
    draw_rows(area, tasks, 0, room - todo_rows);
}

KerfRect
kerf_side_draw(KerfApp *app, KerfRect area)
{
    if (area.width < NARROWEST_AREA)
        return area;
    const KerfChat *chat = app->chat;
    GTree *files = chat->tally.files;
    int changed = files != NULL ? g_tree_nnodes(files) : 0;
    KerfRect side = area;
    KerfRect rest =
        kerf_rect_take_left(&side, side.width - CLAMP(side.width / 4, NARROWEST, WIDEST));
    kerf_rect_take_left(&side, 1);
    KerfRect divider = kerf_rect_take_left(&side, 2);

    gboolean has_panes = kerf_extensions_count_panes(&chat->extensions) > 0;
    int file_rows = changed > 0 ? MIN(changed + 2, side.height / 3) : 0;
    int limit = side.height - file_rows - (has_panes ? side.height / 3 : 0);
    g_autoptr(GPtrArray) tasks = task_rows(app, side.width, limit / 2);
    gboolean has_tasks = chat->tasks.todos != NULL || tasks->len > 0;
    if (!has_tasks && !has_panes && changed == 0)
        return area;
    kerf_canvas_divider(divider, KERF_STYLE_BORDER);
    if (has_tasks) {
        draw_tasks(&side, chat->tasks.todos, tasks, limit);
        kerf_rect_take_top(&side, 1);
    }
    kerf_extension_panes_draw(&chat->extensions, &side, side.height - file_rows);
    if (changed > 0)
        draw_files(side, files);
    return rest;
}
