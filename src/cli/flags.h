/* flags.h: the table of flags. The parser, --help, the manual page and completion all read it. */
#pragma once

#include "invocation.h"

/* A subcommand names the groups that it has a use for. */
typedef enum {
    KERF_FLAGS_EVERYWHERE = 0,
    KERF_FLAGS_ENGINE = 1 << 0,
    KERF_FLAGS_CONVERSATION = 1 << 1, /* a subcommand that takes these has its session saved */
    KERF_FLAGS_JSON = 1 << 2,
    KERF_FLAGS_YES = 1 << 3,
    KERF_FLAGS_LIST = 1 << 4,
    KERF_FLAGS_SERVER = 1 << 5,
    KERF_FLAGS_BATCH = 1 << 6,
} KerfFlagGroups;

typedef struct {
    const char *name;
    const char *value; /* a placeholder of candidates.h, in brackets if optional; NULL for none */
    const char *help;
    KerfFlagGroups group;
    char letter;
    /* What takes it is the first of these three that is set. */
    const char *setting;
    GOptionArgFunc take; /* is handed the KerfInvocation */
    gsize member;        /* its offset there: a string if the flag has a value, else a gboolean */
} KerfFlag;

/* Ends with a NULL name. */
const KerfFlag *kerf_flags(void);

/* By "--name" or "-n"; NULL if there is none. */
const KerfFlag *kerf_flag_find(const char *word);

/* Of every flag, to fill `invocation`. */
GOptionGroup *kerf_flags_group(KerfInvocation *invocation);
