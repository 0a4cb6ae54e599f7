/* rules.h: what the user's rules say of a thing that the agent wants. Thread-safe. To ask about
 * one, put it in a KerfQuestion, and consent.h applies the rules. */
#pragma once

#include "base/rule.h"
#include "permission/state.h"

/* By its kind, `text` is a tool's name; an absolute path with links resolved (read, write); a whole
 * shell command (command, outside); or "host:port", with brackets round an IPv6 address. */
typedef struct {
    KerfRuleKind kind;
    const char *text;
    const char *cwd; /* of a command; NULL for the workspace's root */
    gboolean free;   /* it needs no leave, so it counts as allowed unless a rule asks or denies */
    /* NULL, or what makes it guarded: a name in the path, or an address. Only a rule that spells
     * that out allows it. */
    const char *named;
    gboolean has_env; /* the command comes with variables, which change what its words mean */
} KerfSubject;

/* Judges `subjects`, which end with a NULL text: denied or asked about if one is, and allowed if
 * all are. For those first two, `why` is set to a sentence that names the rule; it may be NULL. */
KerfVerdict kerf_rules_judge(KerfGate *gate, const KerfSubject *subjects, char **why);

/* The same by `entries` of the rulebook, for one who judges many paths. */
KerfVerdict kerf_rules_judge_by(KerfGate *gate, const GPtrArray *entries,
                                const KerfSubject *subjects, char **why);

/* The few rules that, if added, would allow them all. NULL if there are none such. */
GStrv kerf_rules_suggest(KerfGate *gate, const KerfSubject *subjects);
