#include "terminal/panes/resume.h"

#include "terminal/panes/page.h"
#include "terminal/widgets/hints.h"
#include "terminal/widgets/list.h"

enum { LIMIT = 200, AGE_WIDTH = 10, MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

typedef struct {
    KerfView view;
    const char *prompt;
    cJSON *sessions; /* NULL until they come */
    KerfList list;
} Picker;

/* Opens a new session if `id` is NULL. */
static KerfChat *
choose(Picker *picker, const char *id)
{
    KerfApp *app = picker->view.app;
    KerfChat *asked = app->chat;
    KerfChat *chat =
        kerf_app_open_chat(app, kerf_json_object("resume", kerf_json_string(id), NULL));
    kerf_app_close_chat(app, asked);
    kerf_view_close(&picker->view);
    if (picker->prompt != NULL)
        kerf_chat_prompt(chat, picker->prompt);
    return chat;
}

static void
on_sessions(const cJSON *sessions, const char *error, gpointer user_data)
{
    Picker *picker = user_data;
    picker->sessions = kerf_json_copy(sessions);
    picker->list.count = cJSON_GetArraySize(sessions);
    if (picker->view.app->chat->fatal != NULL)
        kerf_view_close(&picker->view);
    else if (error != NULL)
        kerf_chat_say(choose(picker, NULL), KERF_MESSAGE_ERROR, error);
    else if (picker->list.count == 0)
        kerf_chat_say(choose(picker, NULL), KERF_MESSAGE_INFO,
                      "This folder has no saved sessions, so this is a new one.");
}

static void
add_age(KerfLine *line, double seconds)
{
    if (seconds < MINUTE)
        kerf_line_add(line, KERF_STYLE_DETAIL, "just now");
    else if (seconds < HOUR)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%.0fm ago", seconds / MINUTE);
    else if (seconds < DAY)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%.0fh ago", seconds / HOUR);
    else
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%.0fd ago", seconds / DAY);
}

static void
add_row(KerfLine *line, int index, G_GNUC_UNUSED int width, gboolean selected, gpointer user_data)
{
    const cJSON *session = cJSON_GetArrayItem(((Picker *)user_data)->sessions, index);
    int title_column = line->width + AGE_WIDTH;
    double now = (double)g_get_real_time() / G_USEC_PER_SEC;
    add_age(line, now - kerf_json_get_double(session, "modified", 0));
    kerf_line_pad(line, title_column);
    kerf_line_add(line, selected ? KERF_STYLE_SELECTED : KERF_STYLE_TEXT,
                  kerf_json_get_string(session, "title", ""));
}

static void
draw(KerfView *view, KerfRect screen)
{
    Picker *picker = (Picker *)view;
    g_autoptr(KerfLine) hints = kerf_line_new();
    kerf_hint_add(hints, KERF_ACTION_CHOOSE, "resume");
    kerf_hint_add(hints, KERF_ACTION_CANCEL, "new session");
    kerf_hint_add(hints, KERF_ACTION_INTERRUPT, "quit");
    KerfRect area = kerf_page_draw(screen, "Resume a session", hints);
    kerf_rect_take_top(&area, area.height > 4);
    kerf_list_draw(&picker->list, area, add_row, picker);
}

static gboolean
input(KerfView *view, const KerfInput *input)
{
    Picker *picker = (Picker *)view;
    KerfAction global = kerf_action_for(KERF_SCOPE_GLOBAL, input->key);
    const cJSON *selected = cJSON_GetArrayItem(picker->sessions, picker->list.selected);
    if (global == KERF_ACTION_INTERRUPT)
        kerf_app_quit(view->app, 0);
    else if (global == KERF_ACTION_CANCEL)
        choose(picker, NULL);
    else if (selected && kerf_action_for(KERF_SCOPE_LIST, input->key) == KERF_ACTION_CHOOSE)
        choose(picker, kerf_json_get_string(selected, "id", NULL));
    else
        return kerf_list_input(&picker->list, input->key);
    return TRUE;
}

static void
clear(KerfView *view)
{
    cJSON_Delete(((Picker *)view)->sessions);
}

void
kerf_resume_open(KerfApp *app, const char *prompt)
{
    static const KerfViewOps ops = { .draw = draw, .input = input, .clear = clear };
    Picker *picker = kerf_view_open(app, &ops, sizeof(Picker));
    picker->prompt = prompt;
    kerf_link_query(app->chat->link,
                    kerf_json_typed("list_sessions", "limit", kerf_json_int(LIMIT), NULL),
                    on_sessions, picker);
}
