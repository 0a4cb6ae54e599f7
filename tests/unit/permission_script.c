/* Compares what the parser finds in random commands with what bash really runs. */
#include "permission/plain.h"

#include <string.h>

enum { ROUNDS = 4000, MOST_PIECES = 9 };

/* With no PATH, the only programs are these three, which report themselves. */
static const char driver[] = "PATH=; for p in p q r; do eval \"$p() { printf $p >&9; }\"; done\n"
                             "for text; do (eval \"$text\"; wait) 9>&1 >/dev/null 2>&1 </dev/null "
                             "| (read -r ran; echo \"$ran\"); done";

static const char *const pieces[] = {
    "p",           "p ",    "q",      " q ",      "r",     " r",    " ",   " ",   "; ",
    ";",           " && ",  "||",     " | ",      " & ",   "\n",    "\n",  "$(",  "$(q)",
    "(",           ")",     "`",      "`r`",      "\"",    "\"",    "'",   "\\",  "\\\n",
    "#",           " #",    "{ ",     "; }",      "$",     "${a:-", "}",   "a=",  "<(",
    " >/dev/null", " 2>&1", " <<E\n", " <<'E'\n", "\nE\n", "\nE",   "<<<", "! ",  "if ",
    "; then ",     "; fi",  "$'",     "\t",       "\r",    "[ ",    " ]",  "$((", "time ",
    "eval ",       "=",     "-",
};

static char *
random_text(GRand *random)
{
    GString *text = g_string_new(g_rand_boolean(random) ? "p " : "");
    for (int count = g_rand_int_range(random, 1, MOST_PIECES); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static gboolean
foresees(const KerfScript *script, char program)
{
    for (guint i = 0; i < script->commands->len; i++) {
        char *const *words = script->commands->pdata[i];
        for (char *const *word = words; *word != NULL && (word == words || kerf_words_wrap(words));
             word++) {
            if (kerf_word_is_unknown(*word) || (**word == program && (*word)[1] == '\0'))
                return TRUE;
        }
    }
    return FALSE;
}

static void
test_no_program_runs_unseen(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(g_test_thorough() ? g_test_rand_int() : 4);
    g_autoptr(GPtrArray) scripts = g_ptr_array_new_with_free_func((GDestroyNotify)kerf_script_free);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "/bin/bash", "-c", driver, "bash", NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *text = random_text(random);
        g_autoptr(KerfScript) script = kerf_script_parse(text);
        if (script->unparsed || script->redirections->len > 0)
            continue;
        g_ptr_array_add(scripts, g_steal_pointer(&script));
        g_strv_builder_add(words, text);
    }
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autofree char *output = NULL;
    g_assert_true(g_spawn_sync("/proc", argv, NULL, 0, NULL, NULL, &output, NULL, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, scripts->len + 1);

    guint runs = 0;
    for (guint i = 0; i < scripts->len; i++) {
        for (const char *program = lines[i]; *program != '\0'; program++, runs++) {
            g_autofree char *shown = g_strescape(argv[i + 4], NULL);
            if (!foresees(scripts->pdata[i], *program))
                g_test_fail_printf("%c ran unseen in: %s", *program, shown);
        }
    }
    g_assert_cmpuint(runs, >, ROUNDS / 20);
}

static void
test_everyday_commands_parse(void)
{
    const char *const texts[] = {
        "git commit -m \"$(cat <<'EOF'\nFix `totals`\n\nIt's $5.\nEOF\n)\"",
        "cd web && npm test -- --run 2>&1 | tail -20",
        "cmake -B build \\\n  -DA=\"b c\" && make -j$(nproc)\n",
        "grep -rn 'a\\|b' --include=*.c . | head",
        "python3 -m pytest tests/a.py::b -k \"x and y\" >/dev/null",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(KerfScript) script = kerf_script_parse(texts[i]);
        if (script->unparsed || script->intricate)
            g_test_fail_printf("not understood: %s", texts[i]);
    }
}

static void
test_limits(void)
{
    g_autofree char *opened = g_strnfill(5000, '('), *closed = g_strnfill(5000, ')');
    g_autofree char *deep = g_strconcat(opened, "ls", closed, NULL),
                    *lengthy = g_strnfill(20000, ' ');
    g_assert_false(kerf_plain_text(deep));
    g_assert_false(kerf_plain_text(lengthy));
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/script/no-program-runs-unseen", test_no_program_runs_unseen);
    g_test_add_func("/script/everyday", test_everyday_commands_parse);
    g_test_add_func("/script/limits", test_limits);
    return g_test_run();
}
