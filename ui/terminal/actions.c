#include "terminal/actions.h"

#include <string.h>

static const char *const titles[KERF_N_SCOPES] = {
    [KERF_SCOPE_CHAT] = "Conversation",  [KERF_SCOPE_GLOBAL] = "Everywhere",
    [KERF_SCOPE_APPROVAL] = "Approvals", [KERF_SCOPE_SCROLL] = "Scrolling",
    [KERF_SCOPE_EDITOR] = "Typing",      [KERF_SCOPE_LIST] = "Lists",
};

#define ROW(scope, action, ...) [KERF_ACTION_##action] = { KERF_SCOPE_##scope, __VA_ARGS__ }

static const KerfActionInfo actions[KERF_N_ACTIONS] = {
    ROW(CHAT, SEND, "send", "Enter", "send; during a turn, send after it"),
    ROW(CHAT, QUIT, "quit", "Ctrl+D", "quit, if nothing is typed"),
    ROW(CHAT, HELP, "help", "F1", "show commands and keys"),

    ROW(GLOBAL, CANCEL, "cancel", "Esc", "close what is open, else stop the turn"),
    ROW(GLOBAL, INTERRUPT, "interrupt", "Ctrl+C", "clear the draft, else stop, else (twice) quit"),
    ROW(GLOBAL, SUSPEND, "suspend", "Ctrl+Z", "go to the shell; fg comes back"),
    ROW(GLOBAL, REDRAW, "redraw", "Ctrl+L", "draw the screen again"),

    ROW(APPROVAL, APPROVE, "approve", "y Y", "yes"),
    ROW(APPROVAL, DECLINE, "decline", "n N", "no, with a reason if you like"),

    ROW(SCROLL, PAGE_UP, "page-up", "PgUp", "up a page"),
    ROW(SCROLL, PAGE_DOWN, "page-down", "PgDn", "down a page"),
    ROW(SCROLL, SCROLL_UP, "scroll-up", "Shift+Up WheelUp", "up a little"),
    ROW(SCROLL, SCROLL_DOWN, "scroll-down", "Shift+Down WheelDown", "down a little"),
    ROW(SCROLL, SCROLL_TOP, "scroll-top", "Ctrl+Home", "to the start"),
    ROW(SCROLL, SCROLL_END, "scroll-end", "Ctrl+End", "to the end, and follow it"),

    ROW(EDITOR, NEWLINE, "newline", "Ctrl+J Shift+Enter Alt+Enter", "new line"),
    ROW(EDITOR, LEFT, "left", "Left Ctrl+B", "back a character"),
    ROW(EDITOR, RIGHT, "right", "Right Ctrl+F", "forward a character"),
    ROW(EDITOR, UP, "up", "Up Ctrl+P", "up a row"),
    ROW(EDITOR, DOWN, "down", "Down Ctrl+N", "down a row"),
    ROW(EDITOR, WORD_LEFT, "word-left", "Alt+B Ctrl+Left Alt+Left", "back a word"),
    ROW(EDITOR, WORD_RIGHT, "word-right", "Alt+F Ctrl+Right Alt+Right", "forward a word"),
    ROW(EDITOR, LINE_START, "line-start", "Home Ctrl+A", "to the start of the line"),
    ROW(EDITOR, LINE_END, "line-end", "End", "to the end of the line"),
    ROW(EDITOR, DELETE_LEFT, "delete-left", "Backspace Shift+Backspace Ctrl+H", "delete back"),
    ROW(EDITOR, DELETE_RIGHT, "delete-right", "Delete Ctrl+D", "delete forward"),
    ROW(EDITOR, CUT_TO_SPACE, "cut-to-space", "Ctrl+W", "cut back to a space"),
    ROW(EDITOR, CUT_WORD_LEFT, "cut-word-left", "Alt+Backspace Ctrl+Backspace", "cut a word back"),
    ROW(EDITOR, CUT_WORD_RIGHT, "cut-word-right", "Alt+D Ctrl+Delete", "cut a word forward"),
    ROW(EDITOR, CUT_TO_START, "cut-to-start", "Ctrl+U", "cut to the start of the line"),
    ROW(EDITOR, CUT_TO_END, "cut-to-end", "Ctrl+K", "cut to the end of the line"),
    ROW(EDITOR, PUT_BACK, "put-back", "Alt+Y", "put back what was last cut or cleared"),

    ROW(LIST, PREVIOUS, "previous", "Up Ctrl+P WheelUp", "previous"),
    ROW(LIST, NEXT, "next", "Down Ctrl+N WheelDown", "next"),
    ROW(LIST, CHOOSE, "choose", "Enter", "choose"),
};

const KerfActionInfo *
kerf_action_info(KerfAction action)
{
    return &actions[action];
}

const char *
kerf_scope_title(KerfScope scope)
{
    return titles[scope];
}

static gboolean
has_word(const char *words, const char *word)
{
    gsize length = strlen(word);
    for (const char *at = words; (at = strstr(at, word)) != NULL; at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return TRUE;
    return FALSE;
}

KerfAction
kerf_action_for(KerfScope scope, KerfKey key)
{
    if (key == KERF_KEY_NONE)
        return KERF_ACTION_NONE;
    g_autofree char *name = kerf_key_name(key);
    for (KerfAction action = KERF_ACTION_NONE + 1; action < KERF_N_ACTIONS; action++)
        if (actions[action].scope == scope && has_word(actions[action].keys, name))
            return action;
    return KERF_ACTION_NONE;
}
