#include "terminal/actions.h"

#include <string.h>

static const char *const titles[KERF_N_SCOPES] = {
#define SCOPE(name, title) [KERF_SCOPE_##name] = (title),
#define ACTION(...)
#include "actions/all.def"
};

static const KerfActionInfo actions[KERF_N_ACTIONS] = {
#define SCOPE(...)
#define ACTION(scope, name, ...) [KERF_ACTION_##name] = { KERF_SCOPE_##scope, __VA_ARGS__ },
#include "actions/all.def"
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
