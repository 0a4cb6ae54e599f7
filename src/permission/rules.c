#include "permission/rules.h"

#include <string.h>

static gboolean
covers_domain(const KerfRule *rule, const char *text)
{
    g_auto(GStrv) wanted = kerf_rule_split_domain(text);
    return g_pattern_match_simple(rule->words[0], wanted[0]) &&
           (rule->words[1] == NULL || g_strcmp0(rule->words[1], wanted[1]) == 0);
}

/* NULL unless it is one command of plain words. */
static GStrv
plain_words(const char *text)
{
    GStrv words = NULL;
    if (g_regex_match_simple("^[\\w ./:@+,-]+\\z", text, 0, 0))
        g_shell_parse_argv(text, NULL, &words, NULL);
    return words;
}

static gboolean
covers_command(const KerfRuleEntry *entry, const char *text)
{
    g_auto(GStrv) words = plain_words(text);
    if (words == NULL)
        return entry->verdict != KERF_VERDICT_ALLOW;
    for (guint i = 0; entry->rule.words[i] != NULL; i++) {
        if (words[i] == NULL || !g_pattern_match_simple(entry->rule.words[i], words[i]))
            return FALSE;
    }
    return TRUE;
}

static const KerfRuleEntry *
strongest(const GPtrArray *entries, const KerfSubject *subject)
{
    const KerfRuleEntry *found = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const KerfRuleEntry *entry = entries->pdata[i];
        if (entry->rule.kind != subject->kind || (found && found->verdict >= entry->verdict))
            continue;
        if (subject->kind == KERF_RULE_DOMAIN
                ? covers_domain(&entry->rule, subject->text)
                : entry->rule.words && covers_command(entry, subject->text))
            found = entry;
    }
    return found;
}

KerfVerdict
kerf_rules_judge(KerfGate *gate, const KerfSubject *subjects, char **why)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) entries = kerf_rulebook_entries(gate->rules, &error);
    if (entries == NULL) {
        if (why != NULL)
            *why = g_strdup(error->message);
        return KERF_VERDICT_DENY;
    }
    const KerfRuleEntry *worst = NULL;
    gboolean allowed = TRUE;
    for (; subjects->text != NULL; subjects++) {
        const KerfRuleEntry *entry = strongest(entries, subjects);
        allowed = allowed && (entry != NULL || subjects->free);
        if (entry != NULL && entry->verdict > (worst ? worst->verdict : KERF_VERDICT_ALLOW))
            worst = entry;
    }
    if (worst != NULL && why != NULL)
        *why = g_strdup_printf("The rule \"%s %s\" covers this.", kerf_verdict_name(worst->verdict),
                               worst->rule.text);
    return worst != NULL ? worst->verdict : allowed ? KERF_VERDICT_ALLOW : KERF_VERDICT_NONE;
}

GStrv
kerf_rules_suggest(KerfGate *gate, const KerfSubject *subjects)
{
    if (subjects[1].text != NULL || kerf_rules_judge(gate, subjects, NULL) != KERF_VERDICT_NONE)
        return NULL;
    g_auto(GStrv) words = subjects->kind == KERF_RULE_DOMAIN
                              ? kerf_rule_split_domain(subjects->text)
                              : plain_words(subjects->text);
    if (words == NULL)
        return NULL;
    gboolean two = subjects->kind != KERF_RULE_DOMAIN && words[1] != NULL;
    g_autofree char *rule = g_strconcat(kerf_rule_kind_name(subjects->kind), ":", words[0],
                                        two ? " " : NULL, words[1], NULL);
    return g_strdupv((char *[]){ rule, NULL });
}
