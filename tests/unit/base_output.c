/* The cleaning and bounding of a command's output. */
#include "base/cleaner.h"
#include "base/clipping.h"

#include <string.h>

enum { SEED = 20240607, ROUNDS = 1000 };

/* With `random`, feeds the input in pieces. */
static char *
clean(const char *bytes, gsize length, GRand *random)
{
    g_autoptr(KerfCleaner) cleaner = kerf_cleaner_new();
    GString *out = g_string_new(NULL);
    for (gsize at = 0, size = 0; at < length; at += size) {
        size = random != NULL ? (gsize)g_rand_int_range(random, 1, 9) : length;
        size = MIN(size, length - at);
        kerf_cleaner_feed(cleaner, bytes + at, size, out);
    }
    kerf_cleaner_finish(cleaner, out);
    return g_string_free(out, FALSE);
}

static const char *
pick(GRand *random, const char *const *choices)
{
    return choices[g_rand_int_range(random, 0, (int)g_strv_length((char **)choices))];
}

static void
test_examples(void)
{
    static const char *const examples[][2] = {
        { "10%\r100%\033[K\n", "100%\n" },
        { "downloading\r\033[Kok\n", "ok\n" },
        { "downloading\033[2K\033[1Gok", "ok" },
        { "hello\rJ\n", "Jello\n" },
        { "é😀é\rab\n", "abé\n" },
        { "one\r\ntwo\r\r\n", "one\ntwo\n" },
        { "last\r", "last" },
        { "_\bb\b\b\ba\n", "a\n" },
        { "abc\033[2DX\033[3CY", "aXc  Y" },
        { "abcd\033[3D\033[1K", "  cd" },
        { "\033[1;38;5;196mred\033[0m\033(B\033[?25l\0337.", "red." },
        { "\033]0;title\aa\033]8;;http://x\033\\b\033Pq#0\033\\c", "abc" },
        { "\033]never ended\nkept\n", "\nkept\n" },
        { "a\033[12\nb", "a\nb" },
        { "\tx\a\001\177\302\233y", "\txy" },
        { "\377 \351t \355\240\200 \300\200", "\\xFF \\xE9t \\xED\\xA0\\x80 \\xC0\\x80" },
        { "\360\237\360\237\230\200\360\237\230", "\\xF0\\x9F😀\\xF0\\x9F\\x98" },
    };
    for (gsize i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *text = clean(examples[i][0], strlen(examples[i][0]), NULL);
        g_assert_cmpstr(text, ==, examples[i][1]);
    }
    g_autofree char *with_nul = clean("a\0b", 3, NULL);
    g_assert_cmpstr(with_nul, ==, "a\\x00b");
}

static void
test_any_bytes(void)
{
    static const char *const parts[] = { "\033", "\033[", "\033]", "\r", "\n", "\b", "K", "G",
                                         "C",    "D",     "1",     "99", ";",  "😀",  "é", NULL };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) input = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 200); count > 0; count--) {
            if (g_rand_int_range(random, 0, 4) == 0)
                g_string_append_c(input, (char)g_rand_int(random));
            else
                g_string_append(input, pick(random, parts));
        }
        g_autofree char *whole = clean(input->str, input->len, NULL);
        g_autofree char *in_pieces = clean(input->str, input->len, random);
        g_autofree char *again = clean(whole, strlen(whole), NULL);
        g_assert_cmpstr(in_pieces, ==, whole);
        g_assert_cmpstr(again, ==, whole);
        g_assert_true(g_utf8_validate(whole, -1, NULL));
        for (const char *at = whole; *at != '\0'; at = g_utf8_next_char(at))
            g_assert_true(*at == '\n' || *at == '\t' || !g_unichar_iscntrl(g_utf8_get_char(at)));
    }
}

static void
test_colour_leaves_the_text(void)
{
    static const char *const words[] = { "a", "[31m", " ", "\t", "\n", "é", "語", "😀", NULL };
    static const char *const codes[] = { "", "\033[0m", "\033[38;2;1;2;3m", "\033]0;é\a", NULL };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) plain = g_string_new(NULL), coloured = g_string_new(NULL);
        for (int i = 0; i < 50; i++) {
            const char *word = pick(random, words);
            g_string_append(plain, word);
            g_string_append_printf(coloured, "%s%s", word, pick(random, codes));
        }
        g_autofree char *text = clean(coloured->str, coloured->len, random);
        g_assert_cmpstr(text, ==, plain->str);
    }
}

static void
test_long_line(void)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (int i = 0; i < 3 * KERF_CLEANER_LINE_CHARACTERS + 1; i++)
        g_string_append(line, i % 3 == 0 ? "😀" : "x");
    g_autofree char *text = clean(line->str, line->len, NULL);
    g_assert_cmpstr(text, ==, line->str);
}

static void
check_capture(const char *kept, const GString *all, gsize half)
{
    g_assert_true(g_utf8_validate(kept, -1, NULL));
    const char *marker = strchr(kept, '[');
    if (marker == NULL) {
        g_assert_cmpstr(kept, ==, all->str);
        g_assert_cmpuint(all->len, <=, 2 * half);
        return;
    }
    const char *tail = strchr(marker, ']') + 2;
    gsize head = all->len - strlen(tail) - g_ascii_strtoull(marker + 1, NULL, 10);
    g_assert_cmpuint(head, <=, half);
    g_assert_cmpuint(head + 4, >, half);
    g_assert_cmpuint(marker - kept - head, <=, 1);
    g_assert_cmpmem(kept, head, all->str, head);
    g_assert_cmpuint(strlen(tail), <=, half);
    g_assert_cmpuint(strlen(tail) + 4, >, half / 2);
    g_assert_true(g_str_has_suffix(all->str, tail));
}

static void
test_capture(void)
{
    static const char *const words[] = { "a", "bc", "\n", "é", "語語", "😀😀😀", "", NULL };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        gsize half = g_rand_int_range(random, 8, 64);
        g_autoptr(KerfClipping) clipping = kerf_clipping_new(half);
        g_autoptr(GString) all = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 120); count > 0; count--) {
            const char *word = pick(random, words);
            g_string_append(all, word);
            kerf_clipping_add(clipping, word, strlen(word));
        }
        g_autofree char *kept = kerf_clipping_text(clipping);
        check_capture(kept, all, half);
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cleaner/shows-what-a-terminal-would", test_examples);
    g_test_add_func("/cleaner/any-bytes-cut-anywhere-give-the-same-plain-text", test_any_bytes);
    g_test_add_func("/cleaner/colour-leaves-the-text", test_colour_leaves_the_text);
    g_test_add_func("/cleaner/a-long-line-is-kept-whole", test_long_line);
    g_test_add_func("/clipping/keeps-head-and-tail-and-counts-the-rest", test_capture);
    return g_test_run();
}
