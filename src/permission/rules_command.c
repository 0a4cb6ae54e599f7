/* rules_command.c: judges each part of a shell command. An allow rule must match a part from its
 * first word. Ask and deny rules look harder. */
#include "base/paths.h"
#include "permission/guards.h"
#include "permission/plain.h"
#include "permission/rules_judging.h"

#include <string.h>

typedef enum { MATCH_NO, MATCH_PERHAPS, MATCH_YES } Match;

static gboolean
starts_with(char *const *words, char *const *rule)
{
    for (; *rule != NULL; rule++, words++) {
        if (*words == NULL || kerf_word_is_unknown(*words) ||
            !g_pattern_match_simple(*rule, *words))
            return FALSE;
    }
    return TRUE;
}

/* The place of a rule's word among those from `words` on, or NULL. An option may be anywhere.
 * Anything else may follow only options and their values, as in `git -C dir push`. */
static char *const *
find_word(char *const *words, const char *wanted, gboolean *doubt)
{
    for (char *const *word = words; *word != NULL; word++) {
        if (kerf_word_is_unknown(*word))
            *doubt = TRUE;
        else if (g_pattern_match_simple(wanted, *word))
            return word;
        else if (*wanted != '-' && **word != '-' && *word[-1] != '-')
            return NULL;
    }
    return NULL;
}

/* A program is known in any folder, but a pattern for a folder's programs does not fit all. */
static gboolean
names_program(const char *pattern, const char *word)
{
    const char *name = kerf_word_program(pattern);
    if (name == pattern || strchr(name, '*') == NULL)
        return g_pattern_match_simple(pattern, word) ||
               g_pattern_match_simple(name, kerf_word_program(word));
    g_autofree char *rooted = g_canonicalize_filename(pattern, "/");
    g_autofree char *anywhere = g_strconcat("*", rooted, NULL);
    g_autofree char *path = g_canonicalize_filename(word, "/");
    return g_pattern_match_simple(pattern, word) ||
           (strchr(word, '/') != NULL && g_pattern_match_simple(anywhere, path));
}

static Match
resembles_from(char *const *words, char *const *rule)
{
    if (kerf_word_is_unknown(words[0]))
        return MATCH_PERHAPS;
    if (!names_program(rule[0], words[0]))
        return MATCH_NO;
    gboolean doubt = FALSE;
    while (*++rule != NULL) {
        char *const *found = find_word(words + 1, *rule, &doubt);
        if (found == NULL)
            return doubt ? MATCH_PERHAPS : MATCH_NO;
        words = **rule != '-' ? found : words;
    }
    return MATCH_YES;
}

static Match
resembles(char *const *words, char *const *rule)
{
    Match best = resembles_from(words, rule);
    gboolean finds = strcmp(kerf_word_program(words[0]), "find") == 0;
    for (char *const *word = words + 1; kerf_words_wrap(words) && *word != NULL; word++) {
        gboolean may_run =
            !finds || g_str_has_prefix(word[-1], "-exec") || g_str_has_prefix(word[-1], "-ok");
        Match match = may_run ? resembles_from(word, rule) : MATCH_NO;
        best = MAX(best, match);
    }
    return best;
}

/* With further words, a rule for these would let work be thrown away unasked. */
static gboolean
destroys(char *const *words)
{
    g_autofree char *start = g_strjoin(" ", kerf_word_program(words[0]), words[1], NULL);
    return g_regex_match_simple("^(rm|rmdir|shred|truncate|dd|find|git( (-\\S*|branch|checkout|"
                                "clean|reflog|reset|restore|rm|stash))?$)( |$)",
                                start, G_REGEX_RAW, 0);
}

/* A program and its subcommand or script. For one that runs whatever it is given, none will do. */
static char *
pattern_for(char *const *words)
{
    const char *plain_word = "^[\\w./:@+=,-]+$";
    if (kerf_words_wrap(words) || destroys(words) || !g_utf8_validate(words[0], -1, NULL) ||
        !g_regex_match_simple(plain_word, words[0], G_REGEX_DOLLAR_ENDONLY, 0))
        return NULL;
    gboolean interprets = g_regex_match_simple(
        "^((ba|da|z|k)?sh|eval|trap|source|\\.|python[\\d.]*|node|perl|ruby|php|[gm]?awk)$",
        kerf_word_program(words[0]), 0, 0);
    GString *pattern = g_string_new(words[0]);
    char *const *word = words + 1;
    gboolean whole = FALSE;
    for (; !whole && *word != NULL && !kerf_word_is_unknown(*word) &&
           g_regex_match_simple(plain_word, *word, G_REGEX_DOLLAR_ENDONLY, 0);
         word++) {
        g_string_append_printf(pattern, " %s", *word);
        whole =
            !g_strv_contains((const char *const[]){ "-m", "run", "exec", "compose", NULL }, *word);
    }
    gboolean too_wide = !whole ? interprets || *word != NULL : interprets && *word[-1] == '-';
    return g_string_free(pattern, too_wide);
}

static void
judge_words(KerfJudging *judging, const KerfSubject *subject, char *const *words)
{
    guint allowances = judging->allowances;
    for (guint i = 0; i < judging->entries->len; i++) {
        const KerfRuleEntry *entry = judging->entries->pdata[i];
        if (entry->rule.kind != subject->kind)
            continue;
        Match match = entry->verdict != KERF_VERDICT_ALLOW    ? resembles(words, entry->rule.words)
                      : starts_with(words, entry->rule.words) ? MATCH_YES
                                                              : MATCH_NO;
        if (match != MATCH_NO)
            kerf_judging_apply(judging, entry, match == MATCH_YES);
    }
    if (!subject->free && judging->allowances == allowances &&
        !(subject->kind == KERF_RULE_OUTSIDE ? kerf_plain_filter : kerf_plain_words)(words))
        kerf_judging_lack(judging, subject->kind, pattern_for(words));
}

static gboolean
changes_folder(const KerfScript *script)
{
    for (guint i = 0; i < script->commands->len; i++) {
        char *const *words = script->commands->pdata[i];
        if (strcmp(words[0], "cd") == 0 || strcmp(words[0], "pushd") == 0)
            return TRUE;
    }
    return FALSE;
}

/* As a file tool's read or write of that path would be. */
static void
judge_redirection(KerfJudging *judging, const KerfSubject *command,
                  const KerfRedirection *redirection, gboolean adrift)
{
    KerfWorkspace *workspace = judging->gate->workspace;
    g_autofree char *written = g_path_is_absolute(redirection->path)
                                   ? g_strdup(redirection->path)
                                   : g_build_filename(command->cwd ? command->cwd : workspace->root,
                                                      redirection->path, NULL);
    gboolean known =
        !kerf_word_is_unknown(redirection->path) && (!adrift || *redirection->path == '/');
    g_autoptr(KerfFileInfo) file =
        known ? workspace->ops->stat(workspace, written, TRUE, NULL) : NULL;
    if (file == NULL) {
        if (!command->free)
            kerf_judging_lack(judging, command->kind, NULL);
        return;
    }
    KerfSubject subject =
        kerf_guard_subject(judging->gate, redirection->writes ? KERF_RULE_WRITE : KERF_RULE_READ,
                           file->path, file->kind);
    gboolean in_own_tmp =
        command->kind == KERF_RULE_COMMAND && workspace->sandbox->level == KERF_SANDBOX_FULL &&
        kerf_path_is_within(file->path, "/tmp") && !kerf_workspace_contains(workspace, file->path);
    subject.free = command->free || in_own_tmp || (subject.free && !redirection->writes);
    kerf_judging_add(judging, &subject);
}

static gboolean
forbids_anything(const KerfJudging *judging)
{
    for (guint i = 0; i < judging->entries->len; i++) {
        if (((const KerfRuleEntry *)judging->entries->pdata[i])->verdict != KERF_VERDICT_ALLOW)
            return TRUE;
    }
    return FALSE;
}

void
kerf_judging_add_command(KerfJudging *judging, const KerfSubject *subject)
{
    /* Most commands are spared the parser. */
    if (subject->free && !forbids_anything(judging))
        return;
    g_autoptr(KerfScript) script = kerf_script_parse(subject->text);
    guint allowances = judging->allowances;
    for (guint i = 0; i < script->commands->len; i++)
        judge_words(judging, subject, script->commands->pdata[i]);
    if (script->unparsed)
        judge_words(judging, subject, (char *[]){ KERF_WORD_UNKNOWN, NULL });
    gboolean adrift = changes_folder(script);
    for (guint i = 0; i < script->redirections->len; i++)
        judge_redirection(judging, subject, script->redirections->pdata[i], adrift);

    /* Plain reads may go along with what a rule allows, but are no leave by themselves. */
    if (!subject->free && (script->intricate || subject->has_env ||
                           (judging->allowances == allowances && !judging->lacking)))
        kerf_judging_lack(judging, subject->kind, NULL);
}
