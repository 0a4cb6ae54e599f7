/* rules_judging.h: what the files that judge subjects share. */
#pragma once

#include "permission/rules.h"

typedef struct {
    KerfGate *gate;
    const GPtrArray *entries;
    KerfVerdict verdict; /* the strongest of ask and deny so far, or none */
    char *why;           /* of that verdict */
    guint allowances;    /* how often an allow rule has applied */
    gboolean lacking;    /* something that needs leave has none */
    gboolean hopeless;   /* and no rule could give it */
    GPtrArray *cures;    /* NULL, or gathers the rules that would */
} KerfJudging;

/* `entry` applies to the subject; with `sure` unset, it only may. */
void kerf_judging_apply(KerfJudging *judging, const KerfRuleEntry *entry, gboolean sure);

/* Notes that no rule allows a subject. Takes the `pattern` of a rule that would, or NULL. */
void kerf_judging_lack(KerfJudging *judging, KerfRuleKind kind, char *pattern);

/* For any kind but the two below. */
void kerf_judging_add(KerfJudging *judging, const KerfSubject *subject);

/* rules_command.c: for `command` and `outside`. */
void kerf_judging_add_command(KerfJudging *judging, const KerfSubject *subject);
