/* Patterns made at random, from a fixed seed. */
#include "match.h"
#include "syntax/catalog.h"

#include <string.h>

/* Writes the same expression to both, but with $_ for some of its parts in `pattern`. */
static void
add_expression(GRand *random, GString *code, GString *pattern, int depth)
{
    static const char *const shapes[] = { "a", "12", "f(@)", "g(@, @)", "(@ + @)", "x[@]" };
    const char *shape = shapes[g_rand_int_range(random, 0, depth > 0 ? 6 : 2)];
    for (; *shape != '\0'; shape++) {
        gsize length = pattern->len;
        if (*shape != '@') {
            g_string_append_c(code, *shape);
            g_string_append_c(pattern, *shape);
            continue;
        }
        gboolean hidden = g_rand_int_range(random, 0, 4) == 0;
        add_expression(random, code, pattern, hidden ? 0 : depth - 1);
        if (hidden)
            g_string_append(g_string_truncate(pattern, length), "$_");
    }
}

static void
keep_longest(const SyntaxMatch *match, gpointer data)
{
    guint32 *longest = data;
    *longest = MAX(*longest, match->covered.end - match->covered.start);
}

static void
test_code_matches_its_own_pattern(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const char *const languages[] = { "python", "javascript", "ruby" };
    for (guint round = 0; round < 150; round++) {
        KerfGrammar *grammar = kerf_syntax_find(languages[round % 3], "", 0, NULL);
        g_autoptr(GString) code = g_string_new(NULL);
        g_autoptr(GString) text = g_string_new(NULL);
        add_expression(random, code, text, 4);
        g_autoptr(GError) error = NULL;
        g_autoptr(SyntaxPattern) pattern = syntax_pattern_new(grammar, text->str, &error);
        g_assert_no_error(error);
        KerfSyntaxBudget budget = kerf_syntax_budget(5000, NULL);
        g_autoptr(TSTree) tree = kerf_syntax_parse(kerf_grammar_language(grammar, NULL), code->str,
                                                   code->len, &budget, NULL);
        guint32 longest = 0;
        g_assert_true(syntax_match_all(pattern, tree, code->str, code->len, &budget, keep_longest,
                                       &longest, NULL));
        g_assert_cmpuint(longest, ==, code->len);
    }
}

static void
test_any_text_is_a_pattern_or_an_error(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    const char *const languages[] = { "c", "go", "json", "bash", "python", "yaml", "css", "rust" };
    const char *const parts[] = {
        "$", "$A", "$$$", "(", ")", "{", "}", "\"", ";", "\n", "é", ": "
    };
    for (guint round = 0; round < 400; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 7); count > 0; count--)
            g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        g_autoptr(GError) error = NULL;
        g_autoptr(SyntaxPattern) pattern = syntax_pattern_new(
            kerf_syntax_find(languages[round % 8], "", 0, NULL), text->str, &error);
        g_assert_true(pattern != NULL ? error == NULL : g_utf8_validate(error->message, -1, NULL));
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/patterns/own", test_code_matches_its_own_pattern);
    g_test_add_func("/patterns/any", test_any_text_is_a_pattern_or_an_error);
    return g_test_run();
}
