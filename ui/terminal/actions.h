/* actions.h: the one table of what keys do. It feeds key handling, hints and help. */
#pragma once

#include "terminal/keys.h"

/* A key may mean one thing in each scope. A view asks the scopes that it has, in its own order. */
typedef enum {
    KERF_SCOPE_CHAT,
    KERF_SCOPE_GLOBAL,
    KERF_SCOPE_APPROVAL,
    KERF_SCOPE_SCROLL,
    KERF_SCOPE_EDITOR,
    KERF_SCOPE_LIST,
    KERF_N_SCOPES,
} KerfScope;

typedef enum {
    KERF_ACTION_NONE,

    KERF_ACTION_SEND,
    KERF_ACTION_QUIT,
    KERF_ACTION_HELP,

    KERF_ACTION_CANCEL,
    KERF_ACTION_INTERRUPT,
    KERF_ACTION_SUSPEND,
    KERF_ACTION_REDRAW,

    KERF_ACTION_APPROVE,
    KERF_ACTION_DECLINE,

    KERF_ACTION_PAGE_UP,
    KERF_ACTION_PAGE_DOWN,
    KERF_ACTION_SCROLL_UP,
    KERF_ACTION_SCROLL_DOWN,
    KERF_ACTION_SCROLL_TOP,
    KERF_ACTION_SCROLL_END,

    KERF_ACTION_NEWLINE,
    KERF_ACTION_LEFT,
    KERF_ACTION_RIGHT,
    KERF_ACTION_UP,
    KERF_ACTION_DOWN,
    KERF_ACTION_WORD_LEFT,
    KERF_ACTION_WORD_RIGHT,
    KERF_ACTION_LINE_START,
    KERF_ACTION_LINE_END,
    KERF_ACTION_DELETE_LEFT,
    KERF_ACTION_DELETE_RIGHT,
    KERF_ACTION_CUT_TO_SPACE,
    KERF_ACTION_CUT_WORD_LEFT,
    KERF_ACTION_CUT_WORD_RIGHT,
    KERF_ACTION_CUT_TO_START,
    KERF_ACTION_CUT_TO_END,
    KERF_ACTION_PUT_BACK,

    KERF_ACTION_PREVIOUS,
    KERF_ACTION_NEXT,
    KERF_ACTION_CHOOSE,

    KERF_N_ACTIONS,
} KerfAction;

typedef struct {
    KerfScope scope;
    const char *name;
    const char *keys; /* as kerf_key_name spells them, with spaces between; hints show the first */
    const char *help;
} KerfActionInfo;

const KerfActionInfo *kerf_action_info(KerfAction action);
const char *kerf_scope_title(KerfScope scope);

/* KERF_ACTION_NONE if `key` means nothing in `scope`. */
KerfAction kerf_action_for(KerfScope scope, KerfKey key);
