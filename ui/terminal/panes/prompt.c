#include "terminal/panes/prompt.h"

#include "terminal/commands.h"

enum { MARK_WIDTH = 2, NARROWEST_WITH_MARK = 6 };

static KerfEditor *
editor_of(const KerfChat *chat)
{
    return chat->approval.reason != NULL ? chat->approval.reason : chat->draft;
}

static int
mark_width(int width)
{
    return width < NARROWEST_WITH_MARK ? 0 : MARK_WIDTH;
}

int
kerf_prompt_height(KerfChat *chat, int width, int limit)
{
    return kerf_editor_height(editor_of(chat), width - mark_width(width), limit);
}

static const char *
placeholder_of(const KerfChat *chat)
{
    if (chat->approval.reason != NULL)
        return "Why not? What should it do instead? (optional)";
    if (chat->fatal != NULL)
        return "The session could not be opened. /quit leaves.";
    return chat->title == NULL && kerf_chat_obstacle(chat) == NULL ? "What should kerf do?" : "";
}

void
kerf_prompt_draw(KerfChat *chat, KerfRect area)
{
    g_autoptr(KerfLine) mark = chat->approval.reason != NULL
                                   ? kerf_line_of(KERF_STYLE_WARNING | KERF_BOLD, "⊘")
                                   : kerf_line_of(KERF_STYLE_ACCENT | KERF_BOLD, ">");
    kerf_canvas_line(area, 0, mark);
    area.x += mark_width(area.width);
    area.width -= mark_width(area.width);
    kerf_editor_draw(editor_of(chat), area, placeholder_of(chat));
}

static void
send_draft(KerfApp *app)
{
    KerfChat *chat = app->chat;
    g_autofree char *typed = g_strdup(kerf_editor_text(chat->draft));
    g_autofree char *text = g_strchomp(g_strdup(typed));
    if (*text == '\0')
        return;
    if (!kerf_is_command(text) && kerf_chat_obstacle(chat) != NULL) {
        kerf_app_flash(app, "%s", kerf_chat_obstacle(chat));
        return;
    }
    kerf_editor_clear(chat->draft); /* First, since a command may use it or close the chat. */
    if (!kerf_is_command(text)) {
        if (chat->approval.request == NULL)
            kerf_transcript_follow(chat->transcript);
        kerf_chat_prompt(chat, text);
    } else if (!kerf_command_run(app, text)) {
        kerf_editor_replace(chat->draft, 0, 0, typed);
    }
}

gboolean
kerf_prompt_input(KerfApp *app, const KerfInput *input)
{
    KerfChat *chat = app->chat;
    gboolean send = kerf_action_for(KERF_SCOPE_CHAT, input->key) == KERF_ACTION_SEND;
    if (!send && !kerf_editor_input(chat->draft, input))
        return FALSE;
    chat->typed_at = g_get_monotonic_time();
    chat->approval.armed = FALSE;
    if (send)
        send_draft(app);
    return TRUE;
}
