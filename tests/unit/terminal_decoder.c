#include "terminal/decoder.h"

#include <string.h>

static void
record(const KerfInput *input, gpointer user_data)
{
    GString *log = user_data;
    if (log->len > 0)
        g_string_append_c(log, ' ');
    if (input->type == KERF_INPUT_PASTE) {
        g_assert_true(input->text == NULL || g_utf8_validate(input->text, -1, NULL));
        g_string_append_printf(log, "paste(%s)", input->text ? input->text : "too large");
    } else if (input->type == KERF_INPUT_KEY) {
        g_autofree char *name = kerf_key_name(input->key);
        g_assert_true(*name != '\0' && g_utf8_validate(name, -1, NULL));
        g_string_append(log, name);
        if (input->key == KERF_KEY_CLICK)
            g_string_append_printf(log, "@%d,%d", input->x, input->y);
    } else {
        g_string_append(log, input->type == KERF_INPUT_FOCUS ? "focus" : "blur");
    }
}

/* Feeds it in pieces of random size, or whole if `random` is NULL. */
static char *
decode(const char *bytes, gsize length, GRand *random)
{
    GString *log = g_string_new(NULL);
    g_autoptr(KerfDecoder) decoder = kerf_decoder_new(record, log);
    for (gsize at = 0, piece = length; at < length; at += piece) {
        if (random != NULL)
            piece = g_rand_int_range(random, 1, MIN(length - at, 5) + 1);
        kerf_decoder_feed(decoder, bytes + at, piece);
    }
    kerf_decoder_flush(decoder);
    g_assert_cmpint(kerf_decoder_patience(decoder), ==, -1);
    return g_string_free(log, FALSE);
}

static const char *const whole[][2] = {
    { "aé日😀", "a é 日 😀" },
    { "\r\n\t\x7f\x03", "Enter Ctrl+J Tab Backspace Ctrl+C" },
    { "\033\r\033b\033\x7f", "Alt+Enter Alt+B Alt+Backspace" },
    { "\033[13;2u\033[27;2;13~", "Shift+Enter Shift+Enter" },
    { "\033[99;5u\033[27u\033[99:67;69:1u", "Ctrl+C Esc Ctrl+C" },
    { "\033[27;2;65~\033[97;2u\033[32;2u", "A A Space" },
    { "\033[57414u\033[57441;2ux", "Enter x" },
    { "\033[A\033OB\033[1;5D\033[Z", "Up Down Ctrl+Left Shift+Tab" },
    { "\033[1~\033[4~\033[3;5~\033[6~\033OP\033[24~", "Home End Ctrl+Delete PgDn F1 F12" },
    { "\033[<64;3;4M\033[<69;3;4M\033[<0;3;4M\033[<0;3;4m", "WheelUp WheelDown Click@2,3" },
    { "\033[I\033[O", "focus blur" },
    { "\033[?62;22c\033[?1u\033[999;9~\033]11;rgb:0/0/0\033\\\033]10;y\ax", "x" },
    { "\xff\xc3(", "(" },
    { "\033[200~a\rb\r\nc\033[201~", "paste(a\nb\nc)" },
    { "\033[200~a\033[13ub\033[27;5;106~c\033[201~", "paste(a\nb\nc)" },
    { "\033[200~\033[31m\x03y\033\xff\033[201~", "paste(\033[31m\x03y\033\uFFFD)" },
};

static void
assert_decodes(const char *bytes, const char *expected)
{
    g_autofree char *log = decode(bytes, strlen(bytes), NULL);
    g_assert_cmpstr(log, ==, expected);
}

static void
test_sequences(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(whole); i++)
        assert_decodes(whole[i][0], whole[i][1]);
}

static void
test_silence_ends_what_is_unfinished(void)
{
    assert_decodes("\033", "Esc");
    assert_decodes("\033\033", "Esc Esc");
    assert_decodes("\033[", "Alt+[");
    assert_decodes("a\033[1;", "a");
    assert_decodes("\033[200~cut off", "paste(cut off)");
}

static void
test_huge_paste_is_refused_whole(void)
{
    g_autofree char *text = g_strnfill(KERF_PASTE_LIMIT + 1, 'y');
    g_autofree char *bytes = g_strconcat("\033[200~", text, "\033[201~x", NULL);
    assert_decodes(bytes, "paste(too large) x");
}

static void
test_any_order_in_any_pieces(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) bytes = g_string_new("x");
        g_autoptr(GString) expected = g_string_new("x");
        for (int i = 0; i < 6; i++) {
            int choice = g_rand_int_range(random, 0, G_N_ELEMENTS(whole));
            g_string_append(bytes, whole[choice][0]);
            g_string_append_printf(expected, " %s", whole[choice][1]);
        }
        g_autofree char *log = decode(bytes->str, bytes->len, random);
        g_assert_cmpstr(log, ==, expected->str);
    }
}

static void
test_noise_decodes_the_same_in_pieces(void)
{
    static const char likely[] = "\033\033\033[[[O]<;;:~u0122M\r\a\\\xe6\x97\xa5\xf0";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 5000; round++) {
        char bytes[40];
        for (gsize i = 0; i < sizeof bytes; i++)
            bytes[i] = g_rand_int_range(random, 0, 5) == 0
                           ? (char)g_rand_int(random)
                           : likely[g_rand_int_range(random, 0, sizeof likely)];
        g_autofree char *at_once = decode(bytes, sizeof bytes, NULL);
        g_autofree char *in_pieces = decode(bytes, sizeof bytes, random);
        g_assert_cmpstr(at_once, ==, in_pieces);
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/decoder/sequences", test_sequences);
    g_test_add_func("/decoder/silence", test_silence_ends_what_is_unfinished);
    g_test_add_func("/decoder/huge-paste", test_huge_paste_is_refused_whole);
    g_test_add_func("/decoder/pieces", test_any_order_in_any_pieces);
    g_test_add_func("/decoder/noise", test_noise_decodes_the_same_in_pieces);
    return g_test_run();
}
