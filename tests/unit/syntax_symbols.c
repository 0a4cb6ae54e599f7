/* Outlines and error checks hold together on damaged code. */
#include "errors.h"
#include "symbols.h"
#include "syntax/catalog.h"

#include <string.h>

static const char *const pieces[] = {
    "\n",          "\n\n",
    "\r\n",        " ",
    "    ",        "(",
    ")",           "{",
    "}",           "[",
    "\"",          "/*",
    "*/",          ";",
    ":",           ".",
    "::",          "é",
    "\xff",        "a",
    "def f():",    "class A",
    "int f(void)", "fn f()",
    "func f()",    "typedef struct",
    "a = 1",       "const a = () =>",
    "#if 0",       "#else",
    "#endif",      "import a",
    "g(a)",
};

static void
assert_sound(const char *path, const GString *text, guint lines)
{
    g_autoptr(SyntaxOutline) outline =
        syntax_outline_new(kerf_syntax_find_by_path(path, "tags"), text->str, text->len);
    for (guint i = 0; i < outline->n_symbols; i++) {
        const SyntaxSymbol *symbol = &outline->symbols[i];
        g_assert_true(symbol->line >= 1 && symbol->line <= lines);
        g_assert_true(g_utf8_validate(SYNTAX_SIGNATURE(outline, symbol), -1, NULL));
        if (symbol->depth > 0)
            g_assert_true(symbol->parent < i &&
                          outline->symbols[symbol->parent].depth + 1 == symbol->depth);
    }
    g_autoptr(GArray) all = syntax_errors_added(path, "", text->str);
    for (guint i = 0; i < all->len; i++)
        g_assert_true(g_utf8_validate(g_array_index(all, SyntaxFault, i).message, -1, NULL));
    g_autofree char *moved = g_strconcat("\n", text->str, NULL);
    g_autoptr(GArray) added = syntax_errors_added(path, text->str, moved);
    g_assert_cmpuint(added->len, ==, 0);
}

static void
test_random_text(void)
{
    const char *const paths[] = { "a.c", "a.py", "a.go", "a.rs", "a.js" };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint round = 0; round < 500; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        guint lines = 1;
        for (int count = g_rand_int_range(random, 0, 30); count > 0; count--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        for (gsize i = 0; i < text->len; i++)
            lines += text->str[i] == '\n';
        assert_sound(paths[round % G_N_ELEMENTS(paths)], text, lines);
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_setenv("KERF_HOME", "/nonexistent", TRUE);
    g_test_add_func("/symbols/random", test_random_text);
    return g_test_run();
}
