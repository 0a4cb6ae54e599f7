/* actions.h: the one table of what keys do. It feeds key handling, hints and help. */
#pragma once

#include "terminal/keys.h"

/* A key may mean one thing in each scope. A view asks the scopes that it has, in its own order. */
typedef enum {
#define SCOPE(name, title) KERF_SCOPE_##name,
#define ACTION(...)
#include "actions/all.def"
    KERF_N_SCOPES,
} KerfScope;

typedef enum {
    KERF_ACTION_NONE,
#define SCOPE(...)
#define ACTION(scope, name, ...) KERF_ACTION_##name,
#include "actions/all.def"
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
