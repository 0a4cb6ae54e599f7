#include "terminal/panes/activity.h"

#include "base/text.h"
#include "terminal/alarm.h"
#include "terminal/detach.h"
#include "terminal/items/checklist.h"
#include "terminal/panes/extension_panes.h"
#include "terminal/panes/status.h"
#include "terminal/widgets/hints.h"

enum { WAITING_ROWS = 3, GAP = 3, SHORTEST_TODO = 8 };

static const char *
doing(const KerfChat *chat)
{
    if (chat->stopping)
        return "Stopping";
    if (chat->feed.replies[KERF_REPLY_TEXT] != NULL)
        return "Writing";
    return chat->feed.replies[KERF_REPLY_THINKING] != NULL ? "Thinking" : "Working";
}

static void
add_progress(KerfApp *app, KerfLine *line)
{
    g_autofree char *elapsed =
        kerf_hint_duration((app->drawn_at - app->chat->turn_started_at) / G_USEC_PER_SEC);
    kerf_line_add(line, KERF_STYLE_ACCENT, kerf_hint_spinner());
    kerf_line_printf(line, KERF_STYLE_DETAIL, " %s %s", doing(app->chat), elapsed);
    kerf_hint_add(line, KERF_ACTION_CANCEL, "stop");
    kerf_app_draw_at(app, app->drawn_at + KERF_SPINNER_MS * KERF_MS);
}

static void
add_leaving(KerfApp *app, KerfLine *line)
{
    gboolean moves = app->chat->leaving.stage >= KERF_LEAVING_MOVES;
    const char *awaited = moves ? NULL : kerf_detach_awaits(app, app->chat);
    kerf_line_add(line, KERF_STYLE_ACCENT, kerf_hint_spinner());
    kerf_line_printf(line, KERF_STYLE_TEXT, " Detaching%s%s", awaited != NULL ? " after " : "",
                     awaited != NULL ? awaited : "");
    if (!moves)
        kerf_hint_add(line, KERF_ACTION_CANCEL, "stay");
    kerf_app_draw_at(app, app->drawn_at + KERF_SPINNER_MS * KERF_MS);
}

static void
add_what_is_below(const KerfChat *chat, KerfLine *line)
{
    int rows = chat->approval.request != NULL
                   ? kerf_transcript_rows_below(chat->transcript, chat->approval.call)
                   : 0;
    if (rows > 0) {
        g_autofree char *count = kerf_text_count(rows, "more line", "more lines");
        kerf_line_printf(line, KERF_STYLE_WARNING | KERF_BOLD, "↓ %s", count);
        kerf_hint_add(line, KERF_ACTION_PAGE_DOWN, "read on");
    } else if (!kerf_transcript_shows_end(chat->transcript)) {
        kerf_line_add(line, KERF_STYLE_DETAIL, "↓ more below");
        kerf_hint_add(line, KERF_ACTION_SCROLL_END, "follow");
    }
}

/* What the side pane would show, in `room` cells. */
static void
add_tasks(const KerfChat *chat, KerfLine *line, int room)
{
    int commands = kerf_tasks_count_live(&chat->tasks, FALSE);
    KerfTodoCount todos = kerf_todos_count(chat->tasks.todos);
    g_autoptr(KerfLine) jobs = kerf_line_new();
    if (commands > 0)
        kerf_line_printf(jobs, KERF_STYLE_DETAIL, "%*s%d in background",
                         todos.content != NULL ? GAP : 0, "", commands);
    if (todos.content != NULL) {
        kerf_line_printf(line, KERF_STYLE_ACCENT, "%d/%d", todos.done, todos.total);
        g_autofree char *headline = kerf_text_headline(todos.content, MAX(room, 1));
        if (line->width + SHORTEST_TODO + jobs->width <= room) {
            kerf_line_printf(line, KERF_STYLE_TEXT, " %s", headline);
            kerf_line_clip(line, room - jobs->width);
        }
    }
    kerf_line_append(line, jobs);
    g_autoptr(KerfLine) hint = kerf_line_new();
    kerf_hint_add(hint, KERF_ACTION_TASKS, "tasks");
    if (line->width > 0 && line->width + GAP + hint->width <= room)
        kerf_hint_add(line, KERF_ACTION_TASKS, "tasks");
}

void
kerf_activity_draw(KerfApp *app, KerfRect area, gboolean with_tasks, gboolean with_statuses)
{
    const KerfChat *chat = app->chat;
    app->activity_row = area;
    g_autoptr(KerfLine) left = kerf_line_new();
    g_autoptr(KerfLine) right = kerf_line_new();
    if (app->flash != NULL)
        kerf_line_add(left, KERF_STYLE_TEXT, app->flash);
    else if (chat->leaving.stage != KERF_LEAVING_NOT)
        add_leaving(app, left);
    else if (chat->turn != KERF_TURN_NONE &&
             (chat->approval.request == NULL || kerf_chat_is_asked_in_background(chat)))
        add_progress(app, left);
    add_what_is_below(chat, left->width > 0 ? right : left);
    if (with_tasks && right->width == 0)
        add_tasks(chat, right, area.width - left->width - GAP);
    if (with_tasks && right->width == 0)
        kerf_extension_panes_add_hint(&chat->extensions, right, area.width - left->width - GAP);
    if (with_statuses) {
        g_autoptr(KerfLine) statuses =
            kerf_status_of_extensions(chat, area.width - left->width - right->width - 2 * GAP);
        kerf_line_pad(statuses,
                      statuses->width + (statuses->width > 0 && right->width > 0 ? GAP : 0));
        kerf_line_prepend(right, statuses);
    }
    kerf_canvas_ends(area, left, right);
}

int
kerf_waiting_height(const KerfChat *chat)
{
    return chat->turn == KERF_TURN_NONE ? 0 : MIN(chat->waiting.length, WAITING_ROWS);
}

void
kerf_waiting_draw(const KerfChat *chat, KerfRect area)
{
    const GList *prompt = chat->waiting.head;
    for (int row = 0; row < area.height; row++, prompt = prompt->next) {
        g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_DETAIL, "  next: ");
        if (row == area.height - 1 && row > 0 && prompt->next != NULL) {
            kerf_line_printf(line, KERF_STYLE_DETAIL, "%u more", chat->waiting.length - row);
        } else {
            g_autofree char *headline =
                kerf_text_headline(((KerfQueued *)prompt->data)->text, area.width);
            kerf_line_add(line, KERF_STYLE_TEXT, headline);
        }
        g_autoptr(KerfLine) hint = kerf_line_new();
        if (row == area.height - 1 && chat->approval.request == NULL &&
            kerf_editor_is_empty(chat->draft))
            kerf_hint_add(hint, KERF_ACTION_UP, "edit");
        kerf_line_clip(line, area.width - hint->width - GAP);
        kerf_canvas_ends((KerfRect){ area.x, area.y + row, area.width, 1 }, line, hint);
    }
}
