/* Finding grammars, with a user's folder of good and broken ones. */
#include "base/error.h"
#include "base/paths.h"
#include "syntax/catalog.h"
#include "syntax/roles.h"

static void
shell(const char *script)
{
    const char *argv[] = { "sh", "-ec", script, NULL };
    int status;
    g_assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
}

static const char drop_in[] =
    "mkdir \"$KERF_HOME/grammars\"; cd \"$KERF_HOME/grammars\"\n"
    "for name in json go rust java css ruby html toml; do cp -r \"$BUNDLED/$name\" .; done\n"
    "mkdir my-data future; cp -r json misnamed; touch stray.so\n"

    /* A new language, which is JSON by another name. */
    "echo 'void *tree_sitter_json(); void *tree_sitter_my_data() { return tree_sitter_json(); }' |"
    "  cc -xc - -xnone \"$BUNDLED/json/parser.so\" -shared -fPIC -o my-data/parser.so\n"
    "printf '\\357\\273\\277{\"extensions\": [\"*.dat\", \"yml\"]}\\r\\n' > my-data/grammar.json\n"
    "printf '\\357\\273\\277%s\\r\\n' '"
    "((number) @keyword (#eq? @keyword \"1\"))"
    "((number) @type (#any-of? @type \"2\" \"3\"))"
    "((number) @function (#not-match? @function \"^[1-4]\"))"
    "((number) @string (#eq? @string \"3\") (#set! priority 101))"
    "((number) @comment (#lua-match? @comment \"%d\"))"
    "(array (number) @_a . (number) @property (#eq? @_a @property))"
    "(number) @variable (number) @spell' > my-data/highlights.scm\n"

    "rm json/grammar.json; echo '(number) @comment' > json/highlights.scm\n"

    "echo 'int *tree_sitter_future() { static int abi = 99; return &abi; }' |"
    "  cc -xc - -shared -fPIC -o future/parser.so\n"
    "truncate -s 20000 go/parser.so\n"
    "echo text > rust/parser.so\n"
    "printf '; remark\\n(no_such_node) @type\\n' > toml/extra.scm\n"
    "echo '{' > css/grammar.json\n"
    "echo '{\"extensions\": \"rb\"}' > ruby/grammar.json\n"
    "echo '((comment) @a (#match? @a \"(\"))' > html/highlights.scm\n"
    "rm java/highlights.scm\n";

static KerfGrammar *
find(const char *hint, const char *text)
{
    return kerf_syntax_find(hint, text, strlen(text), "highlights");
}

static void
test_hints(void)
{
    const char *cases[][3] = {
        { "Python", "", "python" },
        { "python3", "", "python" },
        { "C++", "", "cpp" },
        { "rust,ignore", "", "rust" },
        { "{.js}", "", "javascript" },
        { "sh title=\"x\"", "", "bash" },
        { "12:20:src/main.go", "", "go" },
        { "src/a b.TSX", "", "tsx" },
        { "types.d.ts", "", "typescript" },
        { "deep/Gemfile", "", "ruby" },
        { ".bashrc", "", "bash" },
        { "bin/go", "#!/bin/sh -e\n", "bash" },
        { "run", "\xEF\xBB\xBF#! /usr/bin/env -S A=1 python3.12 -u\r\n", "python" },
        { "", "#!/usr/bin/env node", "javascript" },
        { "a.rb", "#!/bin/sh\n", "ruby" },
        { "run", "#!/usr/bin/perl\n", NULL },
        { "run", "#!", NULL },
        { "go.mod", "", NULL },
        { "c/README", "", NULL },
        { "3.14", "", NULL },
        { "", "", NULL },
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        KerfGrammar *found = find(cases[i][0], cases[i][1]);
        g_assert_cmpstr(found != NULL ? kerf_grammar_name(found) : NULL, ==, cases[i][2]);
    }
}

static KerfSyntaxRole
role_at(const char *hint, const char *text, gsize offset)
{
    g_autoptr(GArray) runs = kerf_syntax_roles(find(hint, text), text, strlen(text), NULL, NULL);
    return kerf_runs_role(runs, kerf_runs_through(runs, offset));
}

static void
test_new_grammar_and_its_predicates(void)
{
    const KerfSyntaxRole wanted[] = { KERF_SYNTAX_KEYWORD,  KERF_SYNTAX_TYPE,
                                      KERF_SYNTAX_STRING,   KERF_SYNTAX_PLAIN,
                                      KERF_SYNTAX_PROPERTY, KERF_SYNTAX_FUNCTION };
    for (guint i = 0; i < G_N_ELEMENTS(wanted); i++)
        g_assert_cmpint(role_at("a.dat", "[1,2,3,4,4,5]", 1 + 2 * i), ==, wanted[i]);
}

static void
test_users_grammar_wins(void)
{
    g_assert_cmpint(role_at("json", "1", 0), ==, KERF_SYNTAX_COMMENT);
    g_assert_cmpint(role_at("a.jsonl", "1", 0), ==, KERF_SYNTAX_COMMENT);
    g_assert_cmpstr(kerf_grammar_name(find("a.yml", "")), ==, "my-data");
    g_assert_true(kerf_syntax_language("json", NULL) !=
                  kerf_grammar_language(find("json", ""), NULL));

    g_autoptr(GError) error = NULL;
    g_assert_null(kerf_syntax_language("my-data", &error));
    g_assert_error(error, KERF_ERROR, KERF_ERROR_NOT_FOUND);
}

static void
test_broken_grammars_are_named_and_passed_over(void)
{
    gboolean sound;
    g_autofree char *report = kerf_syntax_report(&sound);
    g_assert_false(sound);
    const char *lines[] = {
        "^json \\(yours\\), my-data \\(yours\\), bash, c, .*, yaml$",
        "^Your css grammar is not used: .*css/grammar.json",
        "^Your future grammar is not used: .* has ABI 99",
        "^Your go grammar is not used: .* is cut short",
        "^Your html grammar is not used: .*highlights.scm:1: .*regular expression",
        "^Your java grammar is not used: .*highlights.scm.*No such file",
        "^Your misnamed grammar is not used: .* has no tree_sitter_misnamed",
        "^Your ruby grammar is not used: .*\"extensions\" must list",
        "^Your rust grammar is not used: .* is not a shared library",
        "^Your stray.so grammar is not used: .*folder",
        "^Your toml grammar is not used: .*toml/extra.scm:2: The grammar has no such node",
    };
    for (guint i = 0; i < G_N_ELEMENTS(lines); i++) {
        if (!g_regex_match_simple(lines[i], report, G_REGEX_MULTILINE, 0))
            g_test_fail_printf("No %s in %s", lines[i], report);
    }
    g_assert_true(kerf_grammar_is_bundled(find("main.go", "")));
    g_assert_true(kerf_grammar_is_bundled(find("toml", "")));
    g_assert_null(find("future", ""));
}

static void
test_tags_are_joined(void)
{
    KerfGrammar *tsx = kerf_syntax_find("a.tsx", "", 0, "tags");
    const TSQuery *joined = kerf_syntax_query_compiled(kerf_grammar_query(tsx, "tags", NULL));
    const TSQuery *part =
        kerf_syntax_query_compiled(kerf_grammar_query(find("js", ""), "tags", NULL));
    g_assert_cmpuint(ts_query_pattern_count(joined), >, ts_query_pattern_count(part));
    g_assert_null(kerf_syntax_find("a.css", "", 0, "tags"));
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *home = g_dir_make_tmp("kerf-grammars-XXXXXX", NULL);
    g_autofree char *bundled = kerf_path_bundled("grammars");
    g_setenv("KERF_HOME", home, TRUE);
    g_setenv("BUNDLED", bundled, TRUE);
    shell(drop_in);
    g_test_add_func("/catalog/hints", test_hints);
    g_test_add_func("/catalog/new", test_new_grammar_and_its_predicates);
    g_test_add_func("/catalog/wins", test_users_grammar_wins);
    g_test_add_func("/catalog/broken", test_broken_grammars_are_named_and_passed_over);
    g_test_add_func("/catalog/tags", test_tags_are_joined);
    int status = g_test_run();
    shell("rm -r \"$KERF_HOME\"");
    return status;
}
