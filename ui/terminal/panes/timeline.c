#include "terminal/panes/timeline.h"

#include "base/json.h"
#include "base/text.h"
#include "terminal/panes/page.h"
#include "terminal/points.h"
#include "terminal/sessions.h"
#include "terminal/widgets/age.h"
#include "terminal/widgets/diff.h"
#include "terminal/widgets/diff_view.h"
#include "terminal/widgets/hints.h"
#include "terminal/widgets/list.h"

enum { ROWS_FOR_PREVIEW = 12, WIDTH_FOR_DETAIL = 50 };

typedef struct {
    KerfView view;
    KerfChat *chat;
    cJSON *answer;     /* NULL until it comes */
    GPtrArray *points; /* its members */
    KerfList list;

    /* At most one query is on its way, and another follows if the selection has moved. */
    int previewed;
    gboolean previewing;
    cJSON *files;
    KerfDiffView *preview;
} Timeline;

static void catch_up(Timeline *timeline);

static cJSON *
selected_turn(const Timeline *timeline)
{
    return kerf_json_copy(kerf_json_get(timeline->points->pdata[timeline->list.selected], "turn"));
}

static void
drop_preview(Timeline *timeline)
{
    g_clear_pointer(&timeline->preview, kerf_diff_view_free);
    g_clear_pointer(&timeline->files, cJSON_Delete);
}

static void
on_preview(const cJSON *result, G_GNUC_UNUSED const char *error, gpointer user_data)
{
    Timeline *timeline = user_data;
    timeline->previewing = FALSE;
    drop_preview(timeline);
    timeline->files = kerf_json_copy(kerf_json_get(result, "files"));
    if (kerf_json_first(timeline->files) != NULL)
        timeline->preview = kerf_diff_view_new(timeline->files, 0);
    catch_up(timeline);
}

static void
catch_up(Timeline *timeline)
{
    if (timeline->previewing || timeline->previewed == timeline->list.selected)
        return;
    timeline->previewing = TRUE;
    timeline->previewed = timeline->list.selected;
    kerf_link_query(timeline->chat->link,
                    kerf_json_typed("session_diff", "since", selected_turn(timeline), NULL),
                    on_preview, timeline);
}

static void
on_points(const cJSON *points, const char *error, gpointer user_data)
{
    Timeline *timeline = user_data;
    timeline->answer = kerf_json_copy(points);
    KERF_JSON_FOREACH(point, timeline->answer)
        g_ptr_array_add(timeline->points, point);
    int count = (int)timeline->points->len;
    if (count == 0) {
        kerf_view_close(&timeline->view);
        kerf_app_flash(timeline->view.app, "%s",
                       error != NULL ? error : "There is nothing to go back to yet.");
        return;
    }
    timeline->list = (KerfList){ .count = count, .selected = count - 1 };
    catch_up(timeline);
}

static void
add_row(KerfLine *line, int index, int width, gboolean selected, gpointer user_data)
{
    const cJSON *point = ((Timeline *)user_data)->points->pdata[index];
    const char *checkpoint = kerf_json_get_string(point, "checkpoint", NULL);
    gint64 changes = kerf_json_get_int(point, "changes", 0);
    g_autofree char *count = changes > 0 && width >= WIDTH_FOR_DETAIL
                                 ? kerf_text_count(changes, "change", "changes")
                                 : NULL;
    if (width >= WIDTH_FOR_DETAIL)
        kerf_age_add(line, g_ascii_strtod(kerf_json_get_string(point, "turn", ""), NULL) /
                               G_USEC_PER_SEC);
    kerf_line_add(line, KERF_STYLE_ACCENT, checkpoint != NULL ? "◆ " : "> ");
    kerf_line_add(line, selected ? KERF_STYLE_SELECTED : KERF_STYLE_TEXT,
                  checkpoint != NULL ? checkpoint : kerf_json_get_string(point, "title", ""));
    if (count != NULL) {
        kerf_line_clip(line, width - (int)strlen(count) - 2);
        kerf_line_printf(line, KERF_STYLE_DETAIL, "  %s", count);
    }
}

static void
draw_preview(Timeline *timeline, KerfRect area)
{
    kerf_canvas_rule(kerf_rect_take_top(&area, 1), KERF_STYLE_BORDER);
    if (timeline->files == NULL)
        return;
    g_autoptr(KerfLine) heading = kerf_line_of(
        KERF_STYLE_DETAIL,
        timeline->preview != NULL ? "Changed since then" : "No file has changed since then.");
    if (timeline->preview != NULL)
        kerf_diff_add_totals(heading, timeline->files);
    kerf_canvas_line(kerf_rect_take_top(&area, 1), 0, heading);
    if (timeline->preview != NULL)
        kerf_diff_view_draw(timeline->preview, area, FALSE);
}

static void
draw(KerfView *view, KerfRect screen)
{
    Timeline *timeline = (Timeline *)view;
    g_autoptr(KerfLine) hints = kerf_line_new();
    kerf_hint_add(hints, KERF_ACTION_CHOOSE, "rewind both");
    kerf_hint_add(hints, KERF_ACTION_REWIND_FILES, "files");
    kerf_hint_add(hints, KERF_ACTION_REWIND_CONVERSATION, "conversation");
    kerf_hint_add(hints, KERF_ACTION_FORK, "fork");
    kerf_hint_add(hints, KERF_ACTION_CANCEL, "close");
    KerfRect area = kerf_page_draw(screen, "Go back to before", hints);
    KerfRect list = area;
    if (area.height >= ROWS_FOR_PREVIEW) {
        list = kerf_rect_take_top(&area, CLAMP(timeline->list.count, 1, area.height * 2 / 5));
        draw_preview(timeline, area);
    }
    kerf_list_draw(&timeline->list, list, add_row, timeline);
}

static void
leave(Timeline *timeline)
{
    kerf_link_forget(timeline->chat->link, timeline);
    kerf_view_close(&timeline->view);
}

static void
go_back(Timeline *timeline, gboolean files, gboolean conversation)
{
    leave(timeline);
    if (kerf_sessions_require_idle(timeline->view.app))
        kerf_chat_start_turn(timeline->chat,
                             kerf_json_typed("rewind", "turn", selected_turn(timeline), "files",
                                             kerf_json_bool(files), "conversation",
                                             kerf_json_bool(conversation), NULL));
}

static void
on_forked(const cJSON *result, const char *error, gpointer app)
{
    if (error != NULL)
        kerf_app_flash(app, "%s", error);
    else
        kerf_points_offer_prompt(
            kerf_sessions_resume(app, kerf_json_get_string(result, "session", "")), result);
}

static void
fork_there(Timeline *timeline)
{
    leave(timeline);
    if (kerf_sessions_require_room(timeline->view.app))
        kerf_link_query(timeline->chat->link,
                        kerf_json_typed("fork", "turn", selected_turn(timeline), NULL), on_forked,
                        timeline->view.app);
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    Timeline *timeline = (Timeline *)view;
    KerfAction action = kerf_action_for(KERF_SCOPE_TIMELINE, input->key);
    if (timeline->list.count == 0)
        return FALSE;
    if (kerf_action_for(KERF_SCOPE_LIST, input->key) == KERF_ACTION_CHOOSE)
        go_back(timeline, TRUE, TRUE);
    else if (action == KERF_ACTION_REWIND_FILES || action == KERF_ACTION_REWIND_CONVERSATION)
        go_back(timeline, action == KERF_ACTION_REWIND_FILES, action != KERF_ACTION_REWIND_FILES);
    else if (action == KERF_ACTION_FORK)
        fork_there(timeline);
    else if (kerf_action_for(KERF_SCOPE_LIST, input->key) == KERF_ACTION_NONE &&
             timeline->preview != NULL && kerf_diff_view_input(timeline->preview, input->key))
        return TRUE;
    else if (kerf_list_input(&timeline->list, input->key))
        catch_up(timeline);
    else
        return FALSE;
    return TRUE;
}

static void
clear(KerfView *view)
{
    Timeline *timeline = (Timeline *)view;
    kerf_link_forget(timeline->chat->link, timeline);
    drop_preview(timeline);
    g_ptr_array_unref(timeline->points);
    cJSON_Delete(timeline->answer);
}

void
kerf_timeline_open(KerfApp *app)
{
    static const KerfViewOps ops = { .draw = draw, .input = input, .clear = clear };
    if (!kerf_sessions_require_idle(app))
        return;
    Timeline *timeline = kerf_view_open(app, &ops, sizeof(Timeline));
    timeline->chat = app->chat;
    timeline->points = g_ptr_array_new();
    timeline->previewed = -1;
    kerf_link_query(app->chat->link, kerf_json_typed("timeline", NULL), on_points, timeline);
}
