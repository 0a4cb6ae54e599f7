#include "permission/rules_judging.h"

static KerfVerdict
judge_all(KerfJudging *judging, const KerfSubject *subjects)
{
    for (; subjects->text != NULL; subjects++) {
        gboolean runs = subjects->kind == KERF_RULE_COMMAND || subjects->kind == KERF_RULE_OUTSIDE;
        (runs ? kerf_judging_add_command : kerf_judging_add)(judging, subjects);
    }
    return judging->verdict != KERF_VERDICT_NONE ? judging->verdict
           : judging->lacking                    ? KERF_VERDICT_NONE
                                                 : KERF_VERDICT_ALLOW;
}

KerfVerdict
kerf_rules_judge_by(KerfGate *gate, const GPtrArray *entries, const KerfSubject *subjects,
                    char **why)
{
    KerfJudging judging = { gate, .entries = entries };
    KerfVerdict verdict = judge_all(&judging, subjects);
    if (why != NULL)
        *why = g_steal_pointer(&judging.why);
    g_free(judging.why);
    return verdict;
}

KerfVerdict
kerf_rules_judge(KerfGate *gate, const KerfSubject *subjects, char **why)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) entries = kerf_rulebook_entries(gate->rules, &error);
    if (entries != NULL)
        return kerf_rules_judge_by(gate, entries, subjects, why);
    if (why != NULL)
        *why = g_strdup(error->message);
    return KERF_VERDICT_DENY;
}

GStrv
kerf_rules_suggest(KerfGate *gate, const KerfSubject *subjects)
{
    g_autoptr(GPtrArray) entries = kerf_rulebook_entries(gate->rules, NULL);
    g_autoptr(GPtrArray) cures = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    KerfJudging judging = { gate, entries, .cures = cures };
    gboolean curable =
        entries != NULL && judge_all(&judging, subjects) == KERF_VERDICT_NONE && !judging.hopeless;
    g_free(judging.why);
    return curable ? g_strdupv((char **)cures->pdata) : NULL;
}
