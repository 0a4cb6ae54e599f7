/* rules.c: a rule, and a subject of its kind: a command, a path, a domain or a tool. What a rule
 * would allow, it also stops as a deny rule, and no text hides a denied command before it. */
#include "permission/rules.h"
#include "fuzz.h"
#include "permission/plain.h"
#include "permission/rules_glob.h"

#include <fnmatch.h>

static KerfFileInfo *
find_nothing(G_GNUC_UNUSED KerfWorkspace *workspace, G_GNUC_UNUSED const char *path,
             G_GNUC_UNUSED gboolean follow, G_GNUC_UNUSED GError **error)
{
    return NULL;
}

static KerfVerdict
judge(const KerfRule *rule, KerfVerdict verdict, const char *text)
{
    static const KerfWorkspaceOps ops = { .stat = find_nothing };
    KerfWorkspace workspace = { .ops = &ops, .root = "/root" };
    KerfGate gate = { .workspace = &workspace };
    KerfRuleEntry entry = { *rule, .verdict = verdict };
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_ptr_array_add(entries, &entry);
    KerfSubject subjects[] = { { rule->kind, .text = text }, { 0 } };
    return kerf_rules_judge_by(&gate, entries, subjects, NULL);
}

static void
check_command(const char *text)
{
    static KerfRule denied;
    if (denied.text == NULL)
        g_assert_true(kerf_rule_parse(&denied, "command:denied", NULL));
    g_autofree char *after = g_strconcat("denied\n", text, NULL);
    g_assert_cmpint(judge(&denied, KERF_VERDICT_DENY, after), >=, KERF_VERDICT_ASK);
}

/* Quoted, any text is one word. */
static void
check_quoted(const char *text)
{
    g_autofree char *quoted = g_shell_quote(text), *command = g_strconcat("echo ", quoted, NULL);
    g_autoptr(KerfScript) script = kerf_script_parse(command);
    g_assert_true(*text != '\0' || !script->unparsed); /* or the grammar is missing */
    if (script->unparsed)
        return;
    g_assert_true(script->commands->len == 1 && script->redirections->len == 0);
    GStrv words = script->commands->pdata[0];
    g_assert_cmpuint(g_strv_length(words), ==, 2);
    if (!kerf_word_is_unknown(words[1]))
        g_assert_cmpstr(words[1], ==, text);
}

/* Slow, but plainly right. */
static gboolean
covers(char *const *glob, char *const *names)
{
    if (*glob == NULL)
        return TRUE;
    if (g_str_equal(*glob, "**"))
        return covers(glob + 1, names) || (*names != NULL && covers(glob, names + 1));
    return *names != NULL && fnmatch(*glob, *names, 0) == 0 && covers(glob + 1, names + 1);
}

static void
check_path(const KerfRule *rule, const char *text)
{
    enum { MOST_NAMES = 8 };
    g_autofree char *path = g_canonicalize_filename(text, "/root"), *rest = NULL;
    g_auto(GStrv) itself = kerf_glob_compile(path, "");
    g_assert_true(kerf_glob_covers(itself, path, FALSE));

    g_autofree char *folder = kerf_glob_anchor("/root", g_get_home_dir(), rule->pattern, &rest);
    g_assert_true(g_path_is_absolute(folder));
    g_auto(GStrv) glob = kerf_glob_compile(folder, rest);
    g_auto(GStrv) names = g_strsplit(path + strspn(path, "/"), "/", -1);
    gboolean covered = kerf_glob_covers(glob, path, FALSE);
    if (g_strv_length(glob) <= MOST_NAMES && g_strv_length(names) <= MOST_NAMES)
        g_assert_cmpint(covered, ==, covers(glob, names));
}

static void
check_rule(const KerfRule *rule, const char *subject)
{
    g_auto(KerfRule) again = { 0 };
    g_assert_true(kerf_rule_parse(&again, rule->text, NULL));
    g_assert_cmpstr(again.text, ==, rule->text);
    fuzz_assert_printable(rule->text, "");
    if (rule->kind >= KERF_RULE_READ && rule->kind <= KERF_RULE_PATH)
        check_path(rule, subject);
    else if (judge(rule, KERF_VERDICT_ALLOW, subject) == KERF_VERDICT_ALLOW)
        g_assert_cmpint(judge(rule, KERF_VERDICT_DENY, subject), >=, KERF_VERDICT_ASK);
}

void
fuzz_one(FuzzInput input)
{
    guint choice = fuzz_take_choice(&input, 4);
    if (choice > 0) {
        g_autofree char *command = fuzz_take_text(&input);
        if (choice == 1)
            check_command(command);
        else if (choice == 2)
            check_quoted(command);
        else if (kerf_plain_text(command))
            fuzz_assert_printable(command, "\t\n");
        return;
    }
    FuzzInput field = fuzz_take_field(&input);
    g_autofree char *text = g_strndup(field.bytes, field.length), *subject = fuzz_take_text(&input);
    g_auto(KerfRule) rule = { 0 };
    g_autoptr(GError) error = NULL;
    if (kerf_rule_parse(&rule, text, &error))
        check_rule(&rule, subject);
    else
        fuzz_assert_printable(error->message, "");
}
