#include "terminal/input/vi.h"

#include <locale.h>
#include <string.h>

#define ESC "\033"
#define LINES "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n"

enum { UNDO = KERF_CTRL | '_', REDO = KERF_ALT | '/', PUT = KERF_ALT | 'y' };

/* `marked` has a | at the caret. */
static KerfEditor *
editor_of(const char *marked)
{
    KerfEditor *editor = kerf_editor_new_folding();
    gsize caret = strcspn(marked, "|");
    g_autoptr(GString) text = g_string_erase(g_string_new(marked), caret, 1);
    kerf_editor_replace(editor, 0, 0, text->str);
    kerf_editor_move(editor, caret);
    return editor;
}

static void
assert_shows(const KerfEditor *editor, const char *marked)
{
    g_autoptr(GString) text = g_string_new(kerf_editor_text(editor));
    g_string_insert_c(text, kerf_editor_caret(editor), '|');
    g_assert_cmpstr(text->str, ==, marked);
}

static void
press(KerfEditor *editor, KerfKey key)
{
    kerf_editor_input(editor, &(KerfInput){ .key = key });
}

static void
paste(KerfEditor *editor, const char *text)
{
    kerf_editor_input(editor, &(KerfInput){ .type = KERF_INPUT_PASTE, .text = text });
}

static void
press_in_vi(KerfVi *vi, KerfKey key)
{
    int arrow;
    kerf_vi_input(vi, &(KerfInput){ .key = key == '\033' ? KERF_KEY_ESCAPE : key }, &arrow);
}

static void
test_readline_keys(void)
{
    static const struct {
        const char *before;
        KerfKey keys[8];
        const char *after;
    } cases[] = {
        { "one two|", { KERF_ALT | 't' }, "two one|" },
        { "ab日|", { KERF_ALT | KERF_SHIFT | 't' }, "a日b|" },
        { "|éa éA ÉA",
          { KERF_ALT | 'u', KERF_ALT | KERF_SHIFT | 'c', KERF_ALT | 'l' },
          "ÉA Éa éa|" },
        { "a  |  b", { KERF_ALT | '\\' }, "a|b" },
        { "a\nb|\nc", { KERF_ALT | '<', 'x', KERF_ALT | '>' }, "xa\nb\nc|" },
        { "a b c|", { KERF_CTRL | 'w', KERF_CTRL | 'w', PUT }, "a b c|" },
        { "a b|", { KERF_CTRL | 'w', KERF_KEY_LEFT, KERF_CTRL | 'w', PUT, PUT }, "b| " },
        { "|", { 'a', 'b', ' ', 'c', 'd', UNDO }, "ab |" },
        { "|", { 'a', ' ', 'c', UNDO, UNDO, REDO }, "a |" },
        { "|", { 'a', UNDO, 'b', REDO }, "b|" },
        { "abc|d", { KERF_KEY_BACKSPACE, KERF_KEY_BACKSPACE, UNDO }, "abc|d" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(KerfEditor) editor = editor_of(cases[i].before);
        for (const KerfKey *key = cases[i].keys; *key != KERF_KEY_NONE; key++)
            press(editor, *key);
        assert_shows(editor, cases[i].after);
    }
}

static void
test_a_folded_paste_is_one_character(void)
{
    g_autoptr(KerfEditor) editor = editor_of("<|>");
    paste(editor, LINES);
    press(editor, KERF_KEY_LEFT);
    assert_shows(editor, "<|[Paste 1: 11 lines]>");
    press(editor, KERF_ALT | 'u');
    press(editor, KERF_KEY_LEFT);
    press(editor, KERF_KEY_BACKSPACE);
    assert_shows(editor, "<|>");
    press(editor, UNDO);
    g_autofree char *whole = kerf_editor_unfolded(editor);
    g_assert_cmpstr(whole, ==, "<" LINES ">");
}

static void
test_vi_keys(void)
{
    static const char *const cases[][3] = {
        { "|one two.x three", "2w", "one two|.x three" },
        { "|one two.x three", "2W", "one two.x |three" },
        { "|one two", "e", "on|e two" },
        { "one two|", "bge", "on|e two" },
        { "|a,b,c,d", "f,;;,", "a,b|,c,d" },
        { "|f(a[1])", "%", "f(a[1]|)" },
        { "|a\nb\n c", "G", "a\nb\n |c" },
        { "ab|c\nxyz", "j", "abc\nxy|z" },
        { "|one two three", "dw.", "|three" },
        { "|one two", "cwx" ESC "w.", "x |x" },
        { "|a b c d e", "2d2w", "|e" },
        { "|abc", "xp", "b|ac" },
        { "a\n|b\nc", "ddp", "a\nc\n|b" },
        { "|a", "yy2p", "a\n|a\na" },
        { "say \"a |b\" now", "ci\"x" ESC, "say \"|x\" now" },
        { "f(a, (|b))", "d2i(", "f(|)" },
        { "one t|wo three", "daw", "one |three" },
        { "a\n|b\n\nc", "dap", "|c" },
        { "|日本語", "2rx", "x|x語" },
        { "|aB", "2~", "A|b" },
        { "|a\n  b", "J", "a| b" },
        { "|a", "3A!" ESC, "a!!|!" },
        { "|a", "ob" ESC "Oc" ESC, "a\n|c\nb" },
        { "|one two", "Cx y z" ESC "u", "|one two" },
        { "one |two", "D", "one| " },
        { "|one", "d" ESC "zqfz", "|one" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(KerfEditor) editor = editor_of(cases[i][0]);
        g_autoptr(KerfVi) vi = kerf_vi_new(editor);
        gsize caret = kerf_editor_caret(editor);
        press_in_vi(vi, '\033');
        kerf_editor_move(editor, caret);
        for (const char *key = cases[i][1]; *key != '\0'; key++)
            press_in_vi(vi, *key);
        assert_shows(editor, cases[i][2]);
    }
}

static const char *
random_piece(GRand *random)
{
    static const char *const pieces[] = {
        "a",        "word", " ",   "  ",    "\n", "\n\n", "\t", "日本", "e\u0301",
        "👩\u200D💻", "ß",    "(x)", "\"q\"", "[",  "\\",   ESC,  LINES,
    };
    return pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))];
}

static KerfKey
random_readline_key(GRand *random)
{
    static const char control[] = "abdfhjknpuw", alt[] = "bdfltuy<>\\";
    static const KerfKey others[] = {
        'x', ' ', 0x65E5, KERF_KEY_END, KERF_ALT | KERF_SHIFT | 't', KERF_ALT | KERF_SHIFT | 'c'
    };
    switch (g_rand_int_range(random, 0, 3)) {
    case 0:
        return KERF_CTRL | control[g_rand_int_range(random, 0, sizeof control - 1)];
    case 1:
        return KERF_ALT | alt[g_rand_int_range(random, 0, sizeof alt - 1)];
    default:
        return others[g_rand_int_range(random, 0, G_N_ELEMENTS(others))];
    }
}

static KerfKey
random_vi_key(GRand *random)
{
    static const char keys[] =
        ESC ESC ESC ESC ESC ESC "ddccyhjklwWbBeEgG0^$|%{}()[\"fFtT;,iiaaIAoOxXsSDCYpPrJ~.u2+-_";
    return keys[g_rand_int_range(random, 0, sizeof keys - 1)];
}

/* Neither inside a character nor inside a token. */
static void
assert_caret_is_on_a_character(const KerfEditor *editor)
{
    const char *text = kerf_editor_text(editor);
    gsize caret = kerf_editor_caret(editor);
    g_assert_cmpuint(caret, <=, strlen(text));
    g_assert_true(g_utf8_validate(text, caret, NULL) && g_utf8_validate(text + caret, -1, NULL));
    if (kerf_editor_character(editor, caret) == KERF_EDITOR_FOLD)
        g_assert_cmpint(text[caret], ==, '[');
}

static void
test_a_step_is_undone_and_redone(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int round = 0; round < 300; round++) {
        g_autoptr(KerfEditor) editor = kerf_editor_new_folding();
        kerf_editor_height(editor, g_rand_int_range(random, 1, 30), 1);
        for (int i = 0; i < 100; i++) {
            g_autofree char *before = g_strdup(kerf_editor_text(editor));
            gsize caret = kerf_editor_caret(editor);
            if (g_rand_int_range(random, 0, 3) == 0)
                paste(editor, random_piece(random));
            else
                press(editor, random_readline_key(random));
            assert_caret_is_on_a_character(editor);
            g_autofree char *after = g_strdup(kerf_editor_text(editor));
            if (g_str_equal(before, after))
                continue;
            g_assert_true(kerf_editor_undo(editor));
            g_assert_cmpstr(kerf_editor_text(editor), ==, before);
            g_assert_cmpuint(kerf_editor_caret(editor), ==, caret);
            g_assert_true(kerf_editor_redo(editor));
            g_assert_cmpstr(kerf_editor_text(editor), ==, after);
            assert_caret_is_on_a_character(editor);
        }
    }
}

static void
test_any_keys_are_undone_to_the_start(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 1000; round++) {
        g_autoptr(KerfEditor) editor = kerf_editor_new_folding();
        g_autoptr(KerfVi) vi = kerf_vi_new(editor);
        for (int i = 0; i < 150; i++) {
            if (i < 20 || g_rand_int_range(random, 0, 20) == 0)
                paste(editor, random_piece(random));
            else if (round % 3 == 0 || g_rand_int_range(random, 0, 20) == 0)
                press(editor, random_readline_key(random));
            else
                press_in_vi(vi, random_vi_key(random));
            assert_caret_is_on_a_character(editor);
        }
        g_autofree char *last = g_strdup(kerf_editor_text(editor));
        int steps = 0;
        for (; kerf_editor_undo(editor); steps++)
            assert_caret_is_on_a_character(editor);
        assert_shows(editor, "|");
        while (steps-- > 0)
            g_assert_true(kerf_editor_redo(editor));
        g_assert_cmpstr(kerf_editor_text(editor), ==, last);
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_assert_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    g_test_add_func("/editor/readline", test_readline_keys);
    g_test_add_func("/editor/folds", test_a_folded_paste_is_one_character);
    g_test_add_func("/editor/vi", test_vi_keys);
    g_test_add_func("/editor/random-step", test_a_step_is_undone_and_redone);
    g_test_add_func("/editor/random-walk", test_any_keys_are_undone_to_the_start);
    return g_test_run();
}
