#include "terminal/panes/bars.h"

enum { SHORTEST_RULE = 3, SHORTEST_TITLE = 5, LONGEST_TITLE = 28, TAB_FRAME = 7, BARE_TAB = 6 };

static void
draw_on_rule(KerfRect area, KerfLine *line)
{
    kerf_line_clip(line, area.width - SHORTEST_RULE - 1);
    kerf_line_pad(line, line->width + 1);
    kerf_canvas_rule(area, KERF_STYLE_BORDER);
    area.width = MIN(area.width, line->width);
    kerf_canvas_line(area, 0, line);
}

/* Takes the room for it from the right of `area`, unless that would leave too little. */
static void
draw_server(KerfRect *area, const KerfChat *chat)
{
    const char *url = kerf_chat_server(chat);
    url = url != NULL ? url : kerf_json_get_string(chat->session, "env_server", NULL);
    const char *host = url != NULL ? strstr(url, "//") : NULL;
    if (host == NULL)
        return;
    g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_DETAIL, " on ");
    kerf_line_add(line, chat->fatal != NULL ? KERF_STYLE_ERROR : KERF_STYLE_ACCENT, host + 2);
    kerf_line_clip(line, area->width / 2);
    area->width -= line->width;
    kerf_canvas_line((KerfRect){ area->x + area->width, area->y, line->width, area->height }, 0,
                     line);
}

void
kerf_header_draw(KerfRect area, const char *title)
{
    g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_ACCENT | KERF_BOLD, "kerf");
    if (title != NULL)
        kerf_line_printf(line, KERF_STYLE_DETAIL, "  %s", title);
    draw_on_rule(area, line);
}

/* Always two cells, so that tabs stay where they are. */
static void
add_mark(KerfLine *line, const KerfChat *chat)
{
    if (chat->approval.request != NULL)
        kerf_line_add(line, KERF_STYLE_WARNING | KERF_BOLD, " ?");
    else if (chat->turn != KERF_TURN_NONE)
        kerf_line_add(line, KERF_STYLE_ACCENT, " ◐");
    else
        kerf_line_add(line, KERF_STYLE_SUCCESS, chat->tally.unread ? " ●" : "  ");
}

static void
add_tab(KerfLine *line, const KerfApp *app, guint index, int title_width)
{
    const KerfChat *chat = app->chats->pdata[index];
    KerfStyle style = chat == app->chat ? KERF_STYLE_HEADING | KERF_UNDERLINE : KERF_STYLE_DETAIL;
    kerf_line_add(line, KERF_STYLE_TEXT, "  ");
    kerf_line_printf(line, style, "%u", index + 1);
    if (title_width >= SHORTEST_TITLE) {
        g_autoptr(KerfLine) title = kerf_line_of(style, " ");
        kerf_line_add(title, style, chat->title != NULL ? chat->title : "new");
        kerf_line_clip(title, title_width + 1);
        kerf_line_append(line, title);
    }
    add_mark(line, chat);
}

void
kerf_tabs_draw(KerfRect area, const KerfApp *app)
{
    int count = (int)app->chats->len;
    draw_server(&area, app->chat);
    if (count == 1) {
        kerf_header_draw(area, app->chat->title);
        return;
    }
    g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_ACCENT | KERF_BOLD, "kerf");
    int room = area.width - line->width - SHORTEST_RULE - 1;
    guint current = 0;
    g_ptr_array_find(app->chats, app->chat, &current);
    /* If they do not all fit, those that do end with the one on the screen. */
    int first = MAX((int)current + 1 - MAX(room / BARE_TAB, 1), 0);
    for (int index = first; index < count; index++)
        add_tab(line, app, index, MIN(room / count - TAB_FRAME, LONGEST_TITLE));
    draw_on_rule(area, line);
}
