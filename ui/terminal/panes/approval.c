#include "terminal/panes/approval.h"

#include "base/json.h"
#include "terminal/alarm.h"
#include "terminal/widgets/hints.h"

enum {
    /* Nobody reads and answers sooner than this, so an earlier key was meant for something else. */
    REACTION_TIME = 300 * KERF_MS,
    TYPING_PAUSE = 1000 * KERF_MS,
    WIDEST_KEYS = 44,
};

static KerfLine *
question_of(const KerfApproval *approval)
{
    const char *question = kerf_json_get_string(approval->request, "question", "Allow this?");
    return kerf_line_of(KERF_STYLE_HEADING, question);
}

int
kerf_approval_height(const KerfApp *app, int width)
{
    g_autoptr(KerfLine) question = question_of(&app->chat->approval);
    return question->width + WIDEST_KEYS <= width ? 1 : 2;
}

static void
update_armed(KerfApp *app, gboolean visible)
{
    KerfApproval *approval = &app->chat->approval;
    if (approval->shown_at == 0)
        approval->shown_at = app->drawn_at;
    gint64 ready_at = MAX(approval->shown_at + REACTION_TIME, app->chat->typed_at + TYPING_PAUSE);
    approval->armed = visible && app->drawn_at >= ready_at;
    if (app->drawn_at < ready_at)
        kerf_app_draw_at(app, ready_at);
}

static void
add_keys(KerfLine *line, const KerfApp *app, gboolean visible)
{
    const KerfApproval *approval = &app->chat->approval;
    const char *gap = line->width > 0 ? "   " : "";
    if (approval->reason != NULL) {
        kerf_hint_add(line, KERF_ACTION_SEND, "decline");
        kerf_hint_add(line, KERF_ACTION_CANCEL, "back");
    } else if (approval->armed) {
        kerf_hint_add(line, KERF_ACTION_APPROVE, "yes");
        kerf_hint_add(line, KERF_ACTION_DECLINE, "no, and say why");
        kerf_hint_add(line, KERF_ACTION_CANCEL, "stop");
    } else if (!visible) {
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%senlarge to answer", gap);
    } else if (app->drawn_at < app->chat->typed_at + TYPING_PAUSE &&
               !kerf_editor_is_empty(app->chat->draft)) {
        kerf_line_printf(line, KERF_STYLE_DETAIL, "%spause typing to answer", gap);
    }
}

void
kerf_approval_draw(KerfApp *app, KerfRect area, gboolean visible)
{
    update_armed(app, visible && area.height > 0);
    g_autoptr(KerfLine) question = question_of(&app->chat->approval);
    g_autoptr(KerfLine) keys = kerf_line_new();
    gboolean one_row = kerf_approval_height(app, area.width) == 1;
    add_keys(one_row ? question : keys, app, visible);
    kerf_line_clip(question, area.width);
    kerf_line_clip(keys, area.width);
    kerf_canvas_line(area, 0, question);
    if (!one_row)
        kerf_canvas_line(area, area.height - 1, keys);
}

static gboolean
reason_input(KerfChat *chat, const KerfInput *input)
{
    KerfEditor *reason = chat->approval.reason;
    KerfAction global = kerf_action_for(KERF_SCOPE_GLOBAL, input->key);
    if (kerf_action_for(KERF_SCOPE_CHAT, input->key) == KERF_ACTION_SEND) {
        g_autofree char *text = g_strstrip(g_strdup(kerf_editor_text(reason)));
        kerf_chat_answer(chat,
                         kerf_json_object("allow", kerf_json_bool(FALSE), "reason",
                                          *text != '\0' ? kerf_json_string(text) : NULL, NULL));
    } else if (global == KERF_ACTION_CANCEL || global == KERF_ACTION_INTERRUPT) {
        g_clear_pointer(&chat->approval.reason, kerf_editor_free);
    } else {
        return kerf_editor_input(reason, input) ||
               kerf_action_for(KERF_SCOPE_EDITOR, input->key) != KERF_ACTION_NONE;
    }
    return TRUE;
}

gboolean
kerf_approval_input(KerfApp *app, const KerfInput *input)
{
    KerfChat *chat = app->chat;
    if (chat->approval.reason != NULL)
        return reason_input(chat, input);
    if (!chat->approval.armed || chat->stopping)
        return FALSE;
    KerfAction action = kerf_action_for(KERF_SCOPE_APPROVAL, input->key);
    if (action == KERF_ACTION_APPROVE && !input->rushed)
        kerf_chat_answer(chat, kerf_json_object("allow", kerf_json_bool(TRUE), NULL));
    else if (action == KERF_ACTION_DECLINE)
        chat->approval.reason = kerf_editor_new();
    else
        return FALSE;
    return TRUE;
}
