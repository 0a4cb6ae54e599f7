/* Long, broken and random texts through the pinned grammars. */
#include "base/error.h"
#include "syntax/catalog.h"
#include "syntax/parse.h"
#include "syntax/roles.h"

static GString *
repeat(const char *motif, gsize count)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < count; i++)
        g_string_append(text, motif);
    return text;
}

static GArray *
roles_of(const char *hint, const GString *text)
{
    /* With no NUL after it, so that reading past the end is caught. */
    g_autofree char *bytes = g_memdup2(text->str, text->len);
    KerfGrammar *grammar = kerf_syntax_find(hint, bytes, text->len, "highlights");
    g_assert_nonnull(grammar);
    GArray *runs = kerf_syntax_roles(grammar, bytes, text->len, NULL, NULL);
    for (guint i = 1; i < runs->len; i++) {
        const KerfSyntaxRun *run = &g_array_index(runs, KerfSyntaxRun, i);
        g_assert_cmpuint(run[-1].start, <, run->start);
        g_assert_cmpuint(run[-1].role, !=, run->role);
        g_assert_cmpuint(run->start, <=, text->len);
    }
    g_assert_cmpint(kerf_runs_role(runs, runs->len), ==, KERF_SYNTAX_PLAIN);
    return runs;
}

static void
test_pieces_leave_no_seam(void)
{
    const char *method = "    def area(self, n):\n        \"\"\"Says\nif it is big.\n\"\"\"\n"
                         "        return n * 2\n\n";
    g_autoptr(GString) text = g_string_prepend(repeat(method, 2000), "class Box:\n");
    g_assert_cmpuint(kerf_syntax_parsable_length(text->str, text->len), <, text->len);
    g_autoptr(GArray) runs = roles_of("python", text);
    gsize period = strlen(method);
    for (gsize at = strlen("class Box:\n"); at + period < text->len; at++)
        g_assert_cmpint(kerf_runs_role(runs, kerf_runs_through(runs, at)), ==,
                        kerf_runs_role(runs, kerf_runs_through(runs, at + period)));
    g_assert_cmpuint(runs->len, >, 2000 * 10);
}

static void
test_deep_nesting_is_refused(void)
{
    const char *cases[][2] = { { "c", "{" }, { "json", "[" }, { "js", "a." }, { "bash", "$(" } };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = repeat(cases[i][1], 100000);
        g_autoptr(GArray) runs = roles_of(cases[i][0], text);
        g_assert_cmpuint(runs->len, ==, 0);
    }
}

static void
test_random_text_gives_ordered_runs(void)
{
    const char *hints[] = { "bash", "c",  "cpp", "css", "go",   "html", "java", "js",
                            "json", "py", "rb",  "rs",  "toml", "tsx",  "ts",   "yaml" };
    const char *parts[] = { "a",  "if", "1",  " ", "\n", "\t",  "\"",  "'",   "`",    "(",
                            ")",  "{",  "}",  "[", "<",  ">",   "<a>", "<<a", "#",    "/*",
                            "- ", ": ", "? ", "$", "\\", "f\"", "R\"", "%w",  "\xE9", "é" };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (guint round = 0; round < (g_test_thorough() ? 4000 : 160); round++) {
        g_autoptr(GString) motif = g_string_new(NULL);
        for (gint n = g_rand_int_range(random, 1, 5); n > 0; n--)
            g_string_append(motif, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        g_autoptr(GString) text = repeat(motif->str, g_rand_int_range(random, 1, 600));
        g_test_message("%s: %s", hints[round % G_N_ELEMENTS(hints)], motif->str);
        g_array_unref(roles_of(hints[round % G_N_ELEMENTS(hints)], text));
    }
}

/* These fill the 1 KB in which a grammar's scanner saves what is open. */
static void
test_deep_indentation_is_survived(void)
{
    const char *cases[][2] = { { "py", "if a:" }, { "yaml", "a:" }, { "html", "<my-element>" } };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int depth = 0; depth < 1100; depth++)
            g_string_append_printf(text, "%*s%s\n", depth, "", cases[i][1]);
        g_array_unref(roles_of(cases[i][0], text));
    }
}

static void
assert_parse_fails(const GString *text, KerfSyntaxBudget budget, KerfError code)
{
    g_autoptr(GError) error = NULL;
    const TSLanguage *bash = kerf_syntax_language("bash", NULL);
    g_assert_null(kerf_syntax_parse(bash, text->str, text->len, &budget, &error));
    g_assert_error(error, KERF_ERROR, (int)code);
}

static void
test_parsing_stops_at_its_limits(void)
{
    g_autoptr(GString) slow = repeat("<<a ", 16000);
    g_autoptr(GString) long_text = repeat("a;", 30000);
    gint cancelled = TRUE;
    assert_parse_fails(slow, kerf_syntax_budget(10, NULL), KERF_ERROR_TOO_LARGE);
    assert_parse_fails(slow, kerf_syntax_budget(60000, &cancelled), KERF_ERROR_CANCELLED);
    assert_parse_fails(long_text, kerf_syntax_budget(60000, NULL), KERF_ERROR_TOO_LARGE);
}

/* Its characters also fall across the chunks in which the parser reads. */
static void
test_rust_comments_can_be_stopped_anywhere(void)
{
    g_autoptr(GString) text = repeat("/// é\nfn 語é() {} // b\n", 2500);
    const TSLanguage *rust = kerf_syntax_language("rust", NULL);
    for (guint milliseconds = 0; milliseconds < 20; milliseconds++) {
        KerfSyntaxBudget budget = kerf_syntax_budget(milliseconds > 0 ? milliseconds : 60000, NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(TSTree) tree = kerf_syntax_parse(rust, text->str, text->len, &budget, &error);
        if (milliseconds > 0 && tree == NULL)
            g_assert_error(error, KERF_ERROR, KERF_ERROR_TOO_LARGE);
        else
            g_assert_false(ts_node_has_error(ts_tree_root_node(tree)));
    }
}

static gpointer
parse_command(G_GNUC_UNUSED gpointer data)
{
    KerfSyntaxBudget budget = kerf_syntax_budget(60000, NULL);
    const TSLanguage *bash = kerf_syntax_language("bash", NULL);
    g_autoptr(TSTree) tree = kerf_syntax_parse(bash, "ls | wc", 7, &budget, NULL);
    return (gpointer)ts_node_type(ts_node_child(ts_tree_root_node(tree), 0));
}

static void
test_threads_share_a_language(void)
{
    GThread *threads[4];
    for (guint i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new(NULL, parse_command, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(threads); i++) {
        const char *type = g_thread_join(threads[i]);
        g_assert_cmpstr(type, ==, "pipeline");
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_setenv("KERF_HOME", "/nonexistent", TRUE);
    g_test_add_func("/roles/threads", test_threads_share_a_language);
    g_test_add_func("/roles/pieces", test_pieces_leave_no_seam);
    g_test_add_func("/roles/nesting", test_deep_nesting_is_refused);
    g_test_add_func("/roles/limits", test_parsing_stops_at_its_limits);
    g_test_add_func("/roles/stopping", test_rust_comments_can_be_stopped_anywhere);
    g_test_add_func("/roles/random", test_random_text_gives_ordered_runs);
    g_test_add_func("/roles/indentation", test_deep_indentation_is_survived);
    return g_test_run();
}
