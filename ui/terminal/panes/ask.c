#include "terminal/panes/ask.h"

#include "terminal/commands.h"
#include "terminal/input/completion.h"
#include "terminal/panes/question.h"
#include "terminal/widgets/hints.h"

void
kerf_ask_arm(KerfApp *app, gboolean visible)
{
    KerfChat *chat = app->chat;
    KerfApproval *approval = &chat->approval;
    approval->armed = kerf_question_is_ready(app, &approval->shown_at, chat->typed_at) && visible;
    approval->entered &= approval->armed;
}

gboolean
kerf_ask_has_keys(const KerfChat *chat)
{
    return chat->approval.armed && !chat->stopping && chat->composer.recall.query == NULL &&
           (chat->approval.entered || kerf_editor_is_empty(chat->draft));
}

int
kerf_ask_height(const KerfChat *chat, int width, int limit)
{
    return MIN(kerf_form_height(chat->approval.form, width) + 1, limit);
}

static void
add_hints(const KerfApp *app, KerfLine *hints, gboolean visible)
{
    const KerfChat *chat = app->chat;
    if (kerf_ask_has_keys(chat)) {
        kerf_form_add_hints(chat->approval.form, hints);
        kerf_hint_add(hints, KERF_ACTION_CANCEL, "stop");
    } else if (chat->approval.armed) {
        kerf_hint_add(hints, KERF_ACTION_NEXT, "to answer");
    } else {
        kerf_question_add_obstacle(hints, app, visible);
    }
}

void
kerf_ask_draw(KerfApp *app, KerfRect area, gboolean visible)
{
    KerfRect last = kerf_rect_take_bottom(&area, 1);
    kerf_form_draw(app->chat->approval.form, area, kerf_ask_has_keys(app->chat));
    g_autoptr(KerfLine) hints = kerf_line_new();
    add_hints(app, hints, visible);
    kerf_rect_take_left(&last, 2);
    g_autoptr(KerfLine) fitted = kerf_hints_fit(hints, last.width);
    kerf_canvas_line(last, 0, fitted);
}

/* "/quit" is meant for kerf, wherever it is typed. */
static void
submit(KerfApp *app)
{
    KerfForm *form = app->chat->approval.form;
    g_autoptr(cJSON) answer = kerf_form_submit(form);
    const char *text = kerf_json_get_string(answer, "text", "");
    if (kerf_command_find(app, text) != NULL) {
        kerf_editor_clear(kerf_form_editor(form));
        kerf_command_run(app, text);
    } else if (answer != NULL) {
        kerf_chat_answer(app->chat, g_steal_pointer(&answer));
    }
}

gboolean
kerf_ask_input(KerfApp *app, const KerfInput *input)
{
    KerfChat *chat = app->chat;
    KerfApproval *approval = &chat->approval;
    KerfAction list = kerf_action_for(KERF_SCOPE_LIST, input->key);
    if (kerf_action_for(KERF_SCOPE_SCROLL, input->key) != KERF_ACTION_NONE)
        return FALSE;
    if (!kerf_ask_has_keys(chat)) {
        approval->entered = approval->armed && list == KERF_ACTION_NEXT &&
                            kerf_completion_menu(chat) == NULL &&
                            chat->composer.recall.query == NULL;
        return approval->entered;
    }
    KerfEditor *words = kerf_form_editor(approval->form);
    gboolean has_words = !kerf_editor_is_empty(words);
    if (list == KERF_ACTION_CHOOSE) {
        if (!input->rushed)
            submit(app);
        else if (has_words) /* A line's end, in a paste that was not marked as one. */
            kerf_editor_input(words, &(KerfInput){ KERF_INPUT_PASTE, .text = "\n" });
        return TRUE;
    }
    if (kerf_form_input(approval->form, input))
        return TRUE;
    if (has_words && kerf_action_for(KERF_SCOPE_GLOBAL, input->key) == KERF_ACTION_INTERRUPT) {
        kerf_editor_clear(words);
        return TRUE;
    }
    approval->entered &= list != KERF_ACTION_PREVIOUS;
    /* An editing key that finds nothing to do here must not reach the draft, but Ctrl+D quits. */
    return kerf_action_for(KERF_SCOPE_EDITOR, input->key) != KERF_ACTION_NONE &&
           (has_words || kerf_action_for(KERF_SCOPE_CHAT, input->key) == KERF_ACTION_NONE);
}
