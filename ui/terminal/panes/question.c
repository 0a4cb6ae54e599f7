#include "terminal/panes/question.h"

#include "base/json.h"
#include "terminal/alarm.h"
#include "terminal/widgets/hints.h"

enum {
    /* Nobody reads and answers sooner than this, so an earlier key was meant for something else. */
    REACTION_TIME = 300 * KERF_MS,
    TYPING_PAUSE = 1000 * KERF_MS,
    GAP = 3,
};

gboolean
kerf_question_is_ready(KerfApp *app, gint64 *shown_at, gint64 typed_at)
{
    if (*shown_at == 0)
        *shown_at = app->drawn_at;
    gint64 ready_at = MAX(*shown_at + REACTION_TIME, typed_at + TYPING_PAUSE);
    if (app->drawn_at < ready_at)
        kerf_app_draw_at(app, ready_at);
    return app->drawn_at >= ready_at;
}

gboolean
kerf_question_awaits_pause(const KerfApp *app, gint64 typed_at)
{
    return app->drawn_at < typed_at + TYPING_PAUSE;
}

int
kerf_question_height(const char *question, const KerfLine *keys, int width)
{
    g_autoptr(KerfLine) line = kerf_line_of(KERF_STYLE_HEADING, question);
    return line->width + GAP + keys->width <= width ? 1 : 2;
}

void
kerf_question_draw(KerfRect area, const char *question, const KerfLine *keys)
{
    g_autoptr(KerfLine) first = kerf_line_of(KERF_STYLE_HEADING, question);
    g_autoptr(KerfLine) fitted = kerf_hints_fit(keys, area.width);
    gboolean together = area.height == 1 && kerf_question_height(question, keys, area.width) == 1;
    if (together) {
        kerf_line_pad(first, first->width + GAP);
        kerf_line_append(first, keys);
    }
    kerf_line_clip(first, area.width);
    kerf_canvas_line(area, 0, first);
    if (!together && fitted->width > 0)
        kerf_canvas_line(area, area.height - 1, fitted);
}

void
kerf_question_add_obstacle(KerfLine *line, const KerfApp *app, gboolean visible)
{
    const KerfChat *chat = app->chat;
    if (!visible)
        kerf_line_add(line, KERF_STYLE_DETAIL, "enlarge to answer");
    else if (kerf_question_awaits_pause(app, chat->typed_at) && !kerf_editor_is_empty(chat->draft))
        kerf_line_add(line, KERF_STYLE_DETAIL, "pause typing to answer");
}

char *
kerf_question_identity(const KerfChat *chat)
{
    if (chat->approval.request == NULL || chat->stopping)
        return NULL;
    return g_strconcat(kerf_json_get_string(chat->session, "id", ""), " ",
                       kerf_json_get_string(chat->approval.request, "id", ""), NULL);
}

static void
allow(KerfChat *chat, cJSON *take, cJSON *always)
{
    cJSON *amend = kerf_json_steal(chat->approval.request, "amend");
    kerf_chat_answer(chat, kerf_json_object("allow", kerf_json_bool(TRUE), "take", take, "amend",
                                            amend, "always", always, NULL));
}

void
kerf_question_allow(KerfChat *chat, cJSON *take)
{
    allow(chat, take, NULL);
}

gboolean
kerf_question_allow_always(KerfChat *chat)
{
    if (kerf_json_get(chat->approval.request, "always") == NULL)
        return FALSE;
    allow(chat, NULL, kerf_json_bool(TRUE));
    return TRUE;
}

void
kerf_question_ask_why_not(KerfChat *chat)
{
    if (kerf_chat_asks(chat, "trust") || kerf_chat_asks(chat, "budget") ||
        kerf_chat_is_asked_in_background(chat) || chat->feed.command.running)
        kerf_chat_answer(chat, kerf_json_object("allow", kerf_json_bool(FALSE), NULL));
    else
        chat->approval.reason = kerf_editor_new();
}
